/** Where a map task numbers, sends and commits frames. Internal. */
@NullMarked
package dev.faro.delivery.write;

import org.jspecify.annotations.NullMarked;
