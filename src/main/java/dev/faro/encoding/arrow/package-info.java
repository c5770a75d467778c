/** Columns as Arrow IPC messages. Internal. */
@NullMarked
package dev.faro.encoding.arrow;

import org.jspecify.annotations.NullMarked;
