package dev.faro.backend.storage;

import dev.faro.spi.Block;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import org.apache.spark.scheduler.MapStatus;

/**
 * Identifies the object that holds one map attempt's output in the store.
 *
 * @param length the object's length, which the map status carries. It is 0 if the map wrote no
 *     frames, and there is then no object.
 */
record MapObject(MapAttempt attempt, long length) {
  static MapObject of(Block block) {
    return new MapObject(block.attempt(), Long.parseLong(block.reference().orElseThrow()));
  }

  static MapObject of(int mapIndex, MapStatus status) {
    return of(new Block(status.location(), new MapAttempt(mapIndex, status.mapId()), 0, 0));
  }

  StoredObject in(Generation generation, ObjectPaths paths) {
    return new StoredObject(
        generation.id(), paths.map(generation.id(), attempt), length, generation.partitions());
  }
}
