/** Moves an operator's rows to disk when Spark wants their memory. Internal. */
@NullMarked
package dev.faro.operator.spill;

import org.jspecify.annotations.NullMarked;
