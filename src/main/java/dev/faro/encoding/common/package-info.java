/**
 * Holds the interfaces and the validity bitmaps that the {@code packed} and {@code arrow} encodings
 * share. Internal.
 */
@NullMarked
package dev.faro.encoding.common;

import org.jspecify.annotations.NullMarked;
