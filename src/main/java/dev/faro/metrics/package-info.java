/** The events that Faro adds to Spark's log, which later releases must read. Internal. */
@NullMarked
package dev.faro.metrics;

import org.jspecify.annotations.NullMarked;
