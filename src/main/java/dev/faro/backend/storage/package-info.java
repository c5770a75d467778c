/** Keeps frames as objects, through Hadoop's FileSystem. Internal. */
@NullMarked
package dev.faro.backend.storage;

import org.jspecify.annotations.NullMarked;
