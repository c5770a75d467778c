package dev.faro.backend.storage;

import dev.faro.spi.Block;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import org.apache.spark.scheduler.MapStatus;

/**
 * One map attempt's output. Its length is the reference in its map status, and is 0 if it has no
 * frames, and so no object.
 */
record MapObject(MapAttempt attempt, long length) {
  static MapObject of(Block block) {
    return new MapObject(block.attempt(), Long.parseLong(block.reference().orElseThrow()));
  }

  static MapObject of(int mapIndex, MapStatus status) {
    return of(new Block(status.location(), new MapAttempt(mapIndex, status.mapId()), 0, 0));
  }

  StoredObject in(Generation generation, ObjectPaths keys) {
    return new StoredObject(
        generation.id(), keys.map(generation.id(), attempt), length, generation.partitions());
  }
}
