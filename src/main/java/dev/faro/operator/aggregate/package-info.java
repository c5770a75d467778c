/** Merges a reduce task's groups from its columns. Internal. */
@NullMarked
package dev.faro.operator.aggregate;

import org.jspecify.annotations.NullMarked;
