/**
 * This internal package moves map output from map tasks to reduce tasks as frames (compressed,
 * checksummed pieces of a shuffle block), whatever they contain.
 */
@NullMarked
package dev.faro.delivery;

import org.jspecify.annotations.NullMarked;
