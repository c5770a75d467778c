/** Accounts for the heap that Faro uses, inside and outside Spark's execution memory. Internal. */
@NullMarked
package dev.faro.memory;

import org.jspecify.annotations.NullMarked;
