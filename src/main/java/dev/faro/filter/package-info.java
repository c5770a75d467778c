/** Keeps rows that no join will match out of exchanges. Internal. */
@NullMarked
package dev.faro.filter;

import org.jspecify.annotations.NullMarked;
