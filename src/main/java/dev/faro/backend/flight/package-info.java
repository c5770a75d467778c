/**
 * Implements the {@code flight} backend, which stores map output on executors' disks and serves it
 * over Arrow Flight. Internal.
 */
@NullMarked
package dev.faro.backend.flight;

import org.jspecify.annotations.NullMarked;
