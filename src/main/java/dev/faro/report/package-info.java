/**
 * Builds the data for Faro's UI tab, and for the report over many applications, from Spark's
 * listener events. Internal.
 */
@NullMarked
package dev.faro.report;

import org.jspecify.annotations.NullMarked;
