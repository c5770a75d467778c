package dev.faro.exchange.read;

import dev.faro.delivery.read.ReadRange;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.shim.Scala;
import dev.faro.sql.exec.ColumnarShuffle;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.Partition;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.CoalescedPartitioner;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.faro.ShuffleRead;
import scala.Option;
import scala.collection.Iterator;

/** The reduce side of an exchange. */
public final class ExchangeRdd<T> extends RDD<T> implements ShuffleRead {
  private static final long serialVersionUID = 1L;

  /** Turns a reader into the RDD's elements. */
  public interface Shape<T> extends Serializable {
    Iterator<T> of(ReduceReader reader);
  }

  private final int shuffleId;
  private final ExchangeSpec spec;
  private final Shape<T> shape;
  private final boolean onExecutors;
  private final transient ColumnarShuffle shuffle;
  private final transient ShufflePartitionSpec[] reads;

  public ExchangeRdd(
      ColumnarShuffle shuffle, ShufflePartitionSpec[] reads, Class<T> type, Shape<T> shape) {
    super(
        shuffle.dependency().rdd().context(),
        Scala.seq(List.of(shuffle.dependency())),
        Scala.tag(type));
    this.shuffleId = shuffle.dependency().shuffleId();
    this.spec = shuffle.spec();
    this.shape = shape;
    this.onExecutors = !shuffle.isRemote();
    this.shuffle = shuffle;
    this.reads = reads;
  }

  @Override
  public RDD<InternalRow> asRows() {
    return shuffle.rows(reads);
  }

  /** That of Spark's own RDD. A union of RDDs that share one keeps their partitions. */
  @Override
  public Option<Partitioner> partitioner() {
    int[] starts =
        Stream.of(reads)
            .filter(CoalescedPartitionSpec.class::isInstance)
            .mapToInt(read -> ((CoalescedPartitionSpec) read).startReducerIndex())
            .distinct()
            .toArray();
    return starts.length == reads.length
        ? Option.apply(new CoalescedPartitioner(shuffle.dependency().partitioner(), starts))
        : Option.empty();
  }

  @Override
  public Partition[] getPartitions() {
    Partition[] ranges = new Partition[reads.length];
    for (int i = 0; i < ranges.length; i++) {
      ranges[i] = ReadRange.of(i, reads[i], spec.maps());
    }
    return ranges;
  }

  @Override
  public Iterator<T> compute(Partition partition, TaskContext task) {
    return shape.of(new ReduceReader(shuffleId, spec, (ReadRange) partition, task));
  }

  @Override
  public scala.collection.immutable.List<String> getPreferredLocations(Partition partition) {
    List<String> hosts = new ArrayList<>();
    if (onExecutors) {
      ReadRange range = (ReadRange) partition;
      MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
      ShuffleDependency<?, ?, ?> dependency = (ShuffleDependency<?, ?, ?>) dependencies().head();
      if (range.endMap() - range.startMap() < spec.maps()) {
        hosts.addAll(
            Scala.list(tracker.getMapLocation(dependency, range.startMap(), range.endMap())));
      } else {
        for (int reducer = range.startPartition(); reducer < range.endPartition(); reducer++) {
          hosts.addAll(Scala.list(tracker.getPreferredLocationsForShuffle(dependency, reducer)));
        }
      }
    }
    return Scala.seq(hosts);
  }
}
