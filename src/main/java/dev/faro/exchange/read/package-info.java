/** Reads a SQL exchange in a reduce task, as tables, rows or batches. Internal. */
@NullMarked
package dev.faro.exchange.read;

import org.jspecify.annotations.NullMarked;
