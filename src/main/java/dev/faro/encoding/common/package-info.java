/** What both encodings need. Internal. */
@NullMarked
package dev.faro.encoding.common;

import org.jspecify.annotations.NullMarked;
