/**
 * Implements the {@code storage} backend, which stores map output in an object store, on HDFS or on
 * a shared mount, through Hadoop's {@code FileSystem}. Internal.
 */
@NullMarked
package dev.faro.backend.storage;

import org.jspecify.annotations.NullMarked;
