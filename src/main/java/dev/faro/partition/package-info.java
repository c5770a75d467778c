/** Assigns each row to a shuffle partition, exactly as Spark's own exchange does. Internal. */
@NullMarked
package dev.faro.partition;

import org.jspecify.annotations.NullMarked;
