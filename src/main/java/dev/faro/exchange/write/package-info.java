/**
 * Implements the map side of a SQL exchange, which buffers rows or batches, partitions them and
 * encodes them as frames. Internal.
 */
@NullMarked
package dev.faro.exchange.write;

import org.jspecify.annotations.NullMarked;
