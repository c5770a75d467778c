/** A table's rows to and from the payload of a frame. Internal. */
@NullMarked
package dev.faro.encoding;

import org.jspecify.annotations.NullMarked;
