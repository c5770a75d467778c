package dev.faro.transport;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * When a reader stops waiting for a server.
 *
 * @param silence the longest that one wait may last
 * @param abandoned asked from time to time, on another thread
 */
public record ReadTimeouts(Duration silence, BooleanSupplier abandoned) {}
