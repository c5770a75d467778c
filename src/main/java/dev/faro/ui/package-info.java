/** The tab in the Spark UI and the History Server, and the driver's metrics. Internal. */
@NullMarked
package dev.faro.ui;

import org.jspecify.annotations.NullMarked;
