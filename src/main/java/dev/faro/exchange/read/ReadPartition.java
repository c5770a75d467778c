package dev.faro.exchange.read;

import dev.faro.delivery.read.ReadRange;
import org.apache.spark.Partition;
import org.apache.spark.sql.execution.CoalescedMapperPartitionSpec;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialMapperPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;

/**
 * A partition of the RDD that reads a Faro exchange, which names the ranges of maps and reducers
 * that its task fetches.
 */
record ReadPartition(int index, ReadRange range) implements Partition {
  static ReadPartition of(int index, ShufflePartitionSpec spec, int maps) {
    return new ReadPartition(index, rangeOf(spec, maps));
  }

  private static ReadRange rangeOf(ShufflePartitionSpec spec, int maps) {
    if (spec instanceof CoalescedPartitionSpec s) {
      return new ReadRange(0, maps, s.startReducerIndex(), s.endReducerIndex());
    } else if (spec instanceof PartialReducerPartitionSpec s) {
      int endMap = Math.min(maps, s.endMapIndex());
      return new ReadRange(s.startMapIndex(), endMap, s.reducerIndex(), s.reducerIndex() + 1);
    } else if (spec instanceof PartialMapperPartitionSpec s) {
      return new ReadRange(
          s.mapIndex(), s.mapIndex() + 1, s.startReducerIndex(), s.endReducerIndex());
    } else if (spec instanceof CoalescedMapperPartitionSpec s) {
      return new ReadRange(s.startMapIndex(), s.endMapIndex(), 0, s.numReducers());
    }
    throw new IllegalArgumentException("Unknown kind of shuffle read: " + spec);
  }
}
