/**
 * This internal package decides, for each kind of storage, which attempt of a map task reducers
 * read.
 */
@NullMarked
package dev.faro.delivery.commit;

import org.jspecify.annotations.NullMarked;
