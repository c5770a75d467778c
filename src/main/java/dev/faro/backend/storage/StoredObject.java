package dev.faro.backend.storage;

import org.apache.hadoop.fs.Path;

/**
 * Describes one shuffle object in the store, which is either a map output or a compacted object.
 * Its length includes its index.
 */
record StoredObject(int generationId, Path path, long length, int partitions) {
  long indexStart() {
    return length - ObjectIndex.bytes(partitions);
  }
}
