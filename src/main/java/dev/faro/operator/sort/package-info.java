/** Sorts tables, with an external merge sort where they do not fit in memory. Internal. */
@NullMarked
package dev.faro.operator.sort;

import org.jspecify.annotations.NullMarked;
