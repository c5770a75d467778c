/** Columns in the fewest bytes. Internal. */
@NullMarked
package dev.faro.encoding.packed;

import org.jspecify.annotations.NullMarked;
