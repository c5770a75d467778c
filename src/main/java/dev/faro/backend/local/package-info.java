/**
 * Implements the {@code local} backend, which stores map output in Spark's own shuffle files.
 * Internal.
 */
@NullMarked
package dev.faro.backend.local;

import org.jspecify.annotations.NullMarked;
