/**
 * This internal package fetches map output for a reduce task, and verifies that it is complete and
 * intact.
 */
@NullMarked
package dev.faro.delivery.read;

import org.jspecify.annotations.NullMarked;
