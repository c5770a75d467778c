/** Coalesces a stage's small input partitions into fewer map tasks. Internal. */
@NullMarked
package dev.faro.sql.coalesce;

import org.jspecify.annotations.NullMarked;
