/** Keeps the best rows of each group, as the last step of a sort. */
@NullMarked
package dev.faro.operator.topk;

import org.jspecify.annotations.NullMarked;
