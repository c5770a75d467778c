/** A SQL reduce task: frames to rows and batches. Internal. */
@NullMarked
package dev.faro.exchange.read;

import org.jspecify.annotations.NullMarked;
