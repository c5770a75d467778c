/** Small utilities that unrelated packages share. Internal. */
@NullMarked
package dev.faro.util;

import org.jspecify.annotations.NullMarked;
