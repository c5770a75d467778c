/** Merges the buffers of an aggregate's groups in a hash table that can spill. Internal. */
@NullMarked
package dev.faro.operator.aggregate;

import org.jspecify.annotations.NullMarked;
