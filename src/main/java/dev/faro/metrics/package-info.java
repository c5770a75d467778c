/**
 * Defines the events and metrics that Faro adds to Spark's event log, which later releases must be
 * able to read. Internal.
 */
@NullMarked
package dev.faro.metrics;

import org.jspecify.annotations.NullMarked;
