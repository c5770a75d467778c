/** Encodes keys as 64-bit words, by which operators compare, order and hash them. Internal. */
@NullMarked
package dev.faro.operator.key;

import org.jspecify.annotations.NullMarked;
