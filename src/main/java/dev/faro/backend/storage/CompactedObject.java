package dev.faro.backend.storage;

import dev.faro.spi.Generation;
import java.util.List;

/** Identifies the object into which a task has compacted a group of small map output objects. */
record CompactedObject(CompactionGroup group, long taskId, long length) {
  static CompactedObject fromMessage(List<?> fields) {
    return new CompactedObject(
        CompactionGroup.fromMessage((long[]) fields.get(0)),
        (Long) fields.get(1),
        (Long) fields.get(2));
  }

  List<Object> toMessage() {
    return List.of(group.toMessage(), taskId, length);
  }

  StoredObject in(Generation generation, ObjectPaths paths) {
    return new StoredObject(
        generation.id(),
        paths.compacted(generation.id(), group.number(), taskId),
        length,
        generation.partitions());
  }
}
