package dev.faro.backend.storage;

import dev.faro.spi.Generation;
import java.util.List;

/** A group, as the task that merged it stored it. */
record MergedObject(MergeGroup group, long taskId, long length) {
  static MergedObject fromMessage(List<?> fields) {
    return new MergedObject(
        MergeGroup.fromMessage((long[]) fields.get(0)), (Long) fields.get(1), (Long) fields.get(2));
  }

  List<Object> toMessage() {
    return List.of(group.toMessage(), taskId, length);
  }

  StoredObject in(Generation generation, Keys keys) {
    return new StoredObject(
        generation.id(),
        keys.merged(generation.id(), group.number(), taskId),
        length,
        generation.partitions());
  }
}
