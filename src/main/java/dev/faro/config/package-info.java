/**
 * This internal package declares and parses Faro's settings, and reads the Spark settings that
 * affect Faro.
 */
@NullMarked
package dev.faro.config;

import org.jspecify.annotations.NullMarked;
