/**
 * Holds the description, the settings and the metrics that the map and reduce tasks of a SQL
 * exchange share. Internal.
 */
@NullMarked
package dev.faro.exchange;

import org.jspecify.annotations.NullMarked;
