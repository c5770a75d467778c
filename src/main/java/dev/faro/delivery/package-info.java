/** Gets frames from map tasks to reduce tasks, whatever they hold. Internal. */
@NullMarked
package dev.faro.delivery;

import org.jspecify.annotations.NullMarked;
