/**
 * The envelope of a frame: its header, checksums and compression. It knows no payload. Internal.
 */
@NullMarked
package dev.faro.frame;

import org.jspecify.annotations.NullMarked;
