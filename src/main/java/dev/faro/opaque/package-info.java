/** Any of Spark's shuffles, as frames of its own serializer's records. Internal. */
@NullMarked
package dev.faro.opaque;

import org.jspecify.annotations.NullMarked;
