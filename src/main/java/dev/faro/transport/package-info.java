/** Streams bytes between executors over authenticated Arrow Flight calls. Internal. */
@NullMarked
package dev.faro.transport;

import org.jspecify.annotations.NullMarked;
