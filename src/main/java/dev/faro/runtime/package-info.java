/** The owners of a driver's and of an executor's state. Internal. */
@NullMarked
package dev.faro.runtime;

import org.jspecify.annotations.NullMarked;
