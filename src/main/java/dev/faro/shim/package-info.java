/**
 * Hides the differences between Spark versions, and between Scala versions, from the rest of Faro.
 * Internal.
 */
@NullMarked
package dev.faro.shim;

import org.jspecify.annotations.NullMarked;
