/** Runs Faro's operators as nodes of a Spark plan. Internal. */
@NullMarked
package dev.faro.sql.operator;

import org.jspecify.annotations.NullMarked;
