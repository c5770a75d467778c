/** Sorts a reduce task's columns. Internal. */
@NullMarked
package dev.faro.sort;

import org.jspecify.annotations.NullMarked;
