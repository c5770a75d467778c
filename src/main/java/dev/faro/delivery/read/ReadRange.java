package dev.faro.delivery.read;

import dev.faro.shim.Scala;
import dev.faro.spi.Block;
import dev.faro.spi.MapAttempt;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockId;
import scala.Tuple3;

/**
 * Gives the ranges of map indexes and reduce partitions that one reduce task reads. Each range
 * excludes its end.
 */
public record ReadRange(int startMap, int endMap, int startPartition, int endPartition)
    implements Serializable {
  /** Returns the non-empty blocks in this range, according to Spark's map statuses. */
  List<Block> blocks(int shuffleId) {
    List<Block> blocks = new ArrayList<>();
    var byLocation =
        SparkEnv.get()
            .mapOutputTracker()
            .getMapSizesByExecutorId(shuffleId, startMap, endMap, startPartition, endPartition);
    while (byLocation.hasNext()) {
      var location = byLocation.next();
      for (Tuple3<BlockId, Object, Object> block : Scala.list(location._2())) {
        ShuffleBlockId id = (ShuffleBlockId) block._1();
        MapAttempt attempt = new MapAttempt((Integer) block._3(), id.mapId());
        blocks.add(new Block(location._1(), attempt, id.reduceId(), (Long) block._2()));
      }
    }
    return blocks;
  }
}
