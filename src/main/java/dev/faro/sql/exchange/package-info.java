/** Replaces Spark's shuffle exchanges with Faro's, and registers their shuffles. Internal. */
@NullMarked
package dev.faro.sql.exchange;

import org.jspecify.annotations.NullMarked;
