/**
 * Implements {@code packed}, Faro's own columnar encoding, which aims at the fewest shuffle bytes.
 * Internal.
 */
@NullMarked
package dev.faro.encoding.packed;

import org.jspecify.annotations.NullMarked;
