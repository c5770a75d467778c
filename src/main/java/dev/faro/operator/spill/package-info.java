/** Spills an operator's tables to local disk, as sorted runs or as hash partitions. Internal. */
@NullMarked
package dev.faro.operator.spill;

import org.jspecify.annotations.NullMarked;
