package dev.faro.transport;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * The conditions under which a client stops waiting for an Arrow Flight server.
 *
 * @param idleTimeout the longest that one read may wait for data
 * @param cancelled whether the read is no longer wanted; another thread polls this
 */
public record ReadTimeouts(Duration idleTimeout, BooleanSupplier cancelled) {}
