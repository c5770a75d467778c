package dev.faro.delivery.read;

import dev.faro.shim.Scala;
import dev.faro.spi.Block;
import dev.faro.spi.MapAttempt;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.execution.CoalescedMapperPartitionSpec;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialMapperPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockId;
import scala.Tuple3;

/** The maps and partitions that one reduce task reads. Both ends are exclusive. */
public record ReadRange(int index, int startMap, int endMap, int startPartition, int endPartition)
    implements Partition {

  public static ReadRange of(int index, ShufflePartitionSpec spec, int maps) {
    if (spec instanceof CoalescedPartitionSpec s) {
      return new ReadRange(index, 0, maps, s.startReducerIndex(), s.endReducerIndex());
    } else if (spec instanceof PartialReducerPartitionSpec s) {
      int endMap = Math.min(maps, s.endMapIndex());
      return new ReadRange(
          index, s.startMapIndex(), endMap, s.reducerIndex(), s.reducerIndex() + 1);
    } else if (spec instanceof PartialMapperPartitionSpec s) {
      return new ReadRange(
          index, s.mapIndex(), s.mapIndex() + 1, s.startReducerIndex(), s.endReducerIndex());
    } else if (spec instanceof CoalescedMapperPartitionSpec s) {
      return new ReadRange(index, s.startMapIndex(), s.endMapIndex(), 0, s.numReducers());
    }
    throw new IllegalArgumentException("Unknown kind of shuffle read: " + spec);
  }

  /** The blocks in this range that have frames, according to Spark's map statuses. */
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
