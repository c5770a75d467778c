/**
 * Renders Faro's tab in the Spark UI and the History Server, and the report over many applications,
 * and registers the driver's metrics. Internal.
 */
@NullMarked
package dev.faro.ui;

import org.jspecify.annotations.NullMarked;
