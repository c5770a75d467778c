/** Plans and runs {@code FaroTopK}, which keeps the best rows of each group. */
@NullMarked
package dev.faro.sql.topk;

import org.jspecify.annotations.NullMarked;
