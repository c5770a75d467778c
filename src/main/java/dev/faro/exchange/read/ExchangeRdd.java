package dev.faro.exchange.read;

import dev.faro.delivery.read.ReadRange;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.operator.RowIterator;
import dev.faro.operator.TableStream;
import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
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
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.collection.Iterator;

/** The RDD that reads one of Faro's exchanges, as {@code ShuffledRowRDD} reads one of Spark's. */
public final class ExchangeRdd<T> extends RDD<T> implements ShuffleRead {
  private static final long serialVersionUID = 1L;

  /** Gives a stream the type that its user sees. */
  public interface StreamWrapper<T> extends Serializable {
    T wrap(MessageStream stream);
  }

  /**
   * The reads of a shuffle that make up an RDD's partitions. It stays on the driver.
   *
   * @param onExecutors whether a task gains by running near its input
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Reads(
      ShuffleDependency<?, ?, ?> dependency,
      ExchangeSpec spec,
      boolean onExecutors,
      ShufflePartitionSpec[] specs) {
    /** Only for a schema whose columns are all flat. */
    public RDD<ColumnarBatch> batches() {
      return new ExchangeRdd<>(this, ColumnarBatch.class, BatchIterator::new);
    }

    public RDD<InternalRow> rows() {
      return new ExchangeRdd<>(this, InternalRow.class, RowIterator::ofUnsafeRows);
    }

    /** One element for each read, made from its Arrow IPC stream. */
    public <T> RDD<T> streams(Class<T> type, StreamWrapper<T> wrapper) {
      return new ExchangeRdd<>(
          this, type, reader -> single(wrapper.wrap(MessageStream.open(reader))));
    }
  }

  /** Turns a reader into the RDD's elements. */
  private interface Shape<T> extends Serializable {
    Iterator<T> of(ReduceReader reader);
  }

  private final int shuffleId;
  private final ExchangeSpec spec;
  private final Shape<T> shape;
  private final transient Reads reads;
  private final transient Option<Partitioner> partitioner;

  private ExchangeRdd(Reads reads, Class<T> type, Shape<T> shape) {
    super(reads.dependency.rdd().context(), Scala.seq(List.of(reads.dependency)), Scala.tag(type));
    this.shuffleId = reads.dependency.shuffleId();
    this.spec = reads.spec;
    this.shape = shape;
    this.reads = reads;
    this.partitioner = partitionerOf(reads);
  }

  public Reads reads() {
    return reads;
  }

  @Override
  public RDD<InternalRow> asRows() {
    return reads.rows();
  }

  @Override
  public RDD<TableStream> asTables() {
    return new ExchangeRdd<>(reads, TableStream.class, ExchangeRdd::single);
  }

  /** The same as that of Spark's RDD. A union of RDDs that share one keeps their partitions. */
  @Override
  public Option<Partitioner> partitioner() {
    return partitioner;
  }

  @Override
  public Partition[] getPartitions() {
    Partition[] partitions = new Partition[reads.specs.length];
    Arrays.setAll(partitions, i -> ReadPartition.of(i, reads.specs[i], spec.delivery().maps()));
    return partitions;
  }

  @Override
  public Iterator<T> compute(Partition partition, TaskContext task) {
    return shape.of(new ReduceReader(shuffleId, spec, ((ReadPartition) partition).range(), task));
  }

  @Override
  public scala.collection.immutable.List<String> getPreferredLocations(Partition partition) {
    return Scala.seq(reads.onExecutors ? hostsOf(((ReadPartition) partition).range()) : List.of());
  }

  private List<String> hostsOf(ReadRange range) {
    MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
    if (range.endMap() - range.startMap() < spec.delivery().maps()) {
      return Scala.list(tracker.getMapLocation(reads.dependency, range.startMap(), range.endMap()));
    }
    List<String> hosts = new ArrayList<>();
    for (int reducer = range.startPartition(); reducer < range.endPartition(); reducer++) {
      hosts.addAll(Scala.list(tracker.getPreferredLocationsForShuffle(reads.dependency, reducer)));
    }
    return hosts;
  }

  private static <T> Iterator<T> single(T element) {
    return Scala.<T>seq(List.of(element)).iterator();
  }

  private static Option<Partitioner> partitionerOf(Reads reads) {
    int[] starts =
        Stream.of(reads.specs)
            .filter(CoalescedPartitionSpec.class::isInstance)
            .mapToInt(read -> ((CoalescedPartitionSpec) read).startReducerIndex())
            .distinct()
            .toArray();
    return starts.length == reads.specs.length
        ? Option.apply(new CoalescedPartitioner(reads.dependency.partitioner(), starts))
        : Option.empty();
  }
}
