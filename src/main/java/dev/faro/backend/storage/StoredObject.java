package dev.faro.backend.storage;

import org.apache.hadoop.fs.Path;

/** A whole object, whose length includes its index. */
record StoredObject(int generationId, Path path, long length, int partitions) {
  long indexStart() {
    return length - ObjectIndex.bytes(partitions);
  }
}
