/** Merges a reduce task's groups from its columns. Internal. */
@NullMarked
package dev.faro.aggregate;

import org.jspecify.annotations.NullMarked;
