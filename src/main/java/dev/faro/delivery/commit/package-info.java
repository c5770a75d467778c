/** How a map's output comes to count, for each kind of storage. Internal. */
@NullMarked
package dev.faro.delivery.commit;

import org.jspecify.annotations.NullMarked;
