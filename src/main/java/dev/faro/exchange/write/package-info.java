/** A SQL map task: rows and batches to frames. Internal. */
@NullMarked
package dev.faro.exchange.write;

import org.jspecify.annotations.NullMarked;
