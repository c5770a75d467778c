/**
 * This internal package holds Faro's state on the driver and on executors, and decides when a
 * shuffle falls back.
 */
@NullMarked
package dev.faro.runtime;

import org.jspecify.annotations.NullMarked;
