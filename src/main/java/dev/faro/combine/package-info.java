/** Sends rows past a partial aggregate that does not reduce them. Internal. */
@NullMarked
package dev.faro.combine;

import org.jspecify.annotations.NullMarked;
