/** Sorts a reduce task's columns. Internal. */
@NullMarked
package dev.faro.operator.sort;

import org.jspecify.annotations.NullMarked;
