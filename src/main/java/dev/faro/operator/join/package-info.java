/** Joins two sorted streams of columnar batches on their key columns. */
@NullMarked
package dev.faro.operator.join;

import org.jspecify.annotations.NullMarked;
