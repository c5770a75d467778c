/**
 * Lets native engines, which keep their own columns, write and read shuffles as Arrow IPC bytes.
 * Start at {@link dev.faro.api.ArrowShuffle}.
 */
@NullMarked
package dev.faro.api;

import org.jspecify.annotations.NullMarked;
