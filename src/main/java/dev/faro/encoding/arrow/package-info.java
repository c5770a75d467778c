/** Encodes Faro's columns as Arrow IPC messages, and decodes them. Internal. */
@NullMarked
package dev.faro.encoding.arrow;

import org.jspecify.annotations.NullMarked;
