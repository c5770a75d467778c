/** Where a reduce task receives and verifies frames. Internal. */
@NullMarked
package dev.faro.delivery.read;

import org.jspecify.annotations.NullMarked;
