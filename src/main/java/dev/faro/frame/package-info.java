/**
 * This internal package reads and writes frames, the compressed, checksummed and optionally
 * encrypted pieces in which Faro stores a shuffle block. It does not interpret the rows inside
 * them.
 */
@NullMarked
package dev.faro.frame;

import org.jspecify.annotations.NullMarked;
