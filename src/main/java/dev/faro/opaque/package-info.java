/**
 * This internal package writes any Spark shuffle to Faro's backend as records of the shuffle's own
 * serializer. Such a shuffle is called opaque, because Faro does not look inside the records.
 */
@NullMarked
package dev.faro.opaque;

import org.jspecify.annotations.NullMarked;
