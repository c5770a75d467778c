/**
 * This package holds the interfaces that a shuffle backend implements in order to store Faro's map
 * output. A backend stores and returns frames, which are self-contained pieces of a shuffle block,
 * and never looks inside them.
 */
@NullMarked
package dev.faro.spi;

import org.jspecify.annotations.NullMarked;
