package dev.faro.sql.exec;

import dev.faro.exchange.ExchangeSpec;
import dev.faro.exchange.read.ExchangeRdd;
import dev.faro.exchange.read.MessageStream;
import dev.faro.exchange.read.TableIterators;
import dev.faro.exchange.write.MapInput;
import dev.faro.exchange.write.MapWriter;
import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent;
import dev.faro.runtime.DriverRuntime;
import dev.faro.shim.Scala;
import dev.faro.shim.SparkLine;
import dev.faro.spi.ShuffleBackend;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.PartitionIdPassthrough;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.Product2;

/** A shuffle that Spark and its backend both know. It is removed when its dependency is garbage. */
public record ColumnarShuffle(
    ShuffleDependency<?, ?, ?> dependency, ExchangeSpec spec, boolean isRemote) {
  private static final int MAX_ANNOUNCED_COLUMNS = 100;

  /** Gives a stream the type that its user sees. */
  public interface StreamWrapper<T> extends Serializable {
    T wrap(MessageStream stream);
  }

  /** The shuffle behind a dependency that {@link #register} made. */
  public static ColumnarShuffle of(
      DriverRuntime coordinator, ShuffleDependency<?, ?, ?> dependency) {
    ExchangeSpec spec = ((MapWriter) dependency.shuffleWriterProcessor()).spec();
    ShuffleBackend backend = coordinator.backends().named(spec.backend());
    return new ColumnarShuffle(
        dependency, spec, backend.storage() == ShuffleBackend.Storage.SERVICE);
  }

  /** The partitioning is a label, for people. */
  public static ColumnarShuffle register(
      DriverRuntime coordinator,
      RDD<Product2<Integer, MapInput>> input,
      ExchangeSpec spec,
      String partitioning,
      SQLConf session) {
    ShuffleDependency<?, ?, ?> dependency =
        SparkLine.dependency(
            input, new PartitionIdPassthrough(spec.partitions()), new MapWriter(spec), session);
    // Nothing pushes blocks to Spark's mergers, so the scheduler must not wait for them.
    dependency.setShuffleMergeAllowed(false);
    ColumnarShuffle shuffle = of(coordinator, dependency);
    if (shuffle.isRemote) {
      coordinator.registerRemote(dependency, spec);
    }
    shuffle.announce(partitioning, session);
    return shuffle;
  }

  /** A read for each partition. */
  public ShufflePartitionSpec[] everyPartition() {
    ShufflePartitionSpec[] reads = new ShufflePartitionSpec[spec.partitions()];
    for (int i = 0; i < reads.length; i++) {
      reads[i] = new CoalescedPartitionSpec(i, i + 1, Option.empty());
    }
    return reads;
  }

  /** One element for each read, made from its Arrow IPC stream. */
  public <T> RDD<T> streams(ShufflePartitionSpec[] reads, Class<T> type, StreamWrapper<T> wrapper) {
    return new ExchangeRdd<>(
        this,
        reads,
        type,
        reader -> Scala.<T>seq(List.of(wrapper.wrap(MessageStream.open(reader)))).iterator());
  }

  /** Only for a schema whose columns are all flat. */
  public RDD<ColumnarBatch> batches(ShufflePartitionSpec[] reads) {
    return new ExchangeRdd<>(this, reads, ColumnarBatch.class, TableIterators.Batches::new);
  }

  public RDD<InternalRow> rows(ShufflePartitionSpec[] reads) {
    int fields = spec.schema().size();
    return new ExchangeRdd<>(
        this, reads, InternalRow.class, reader -> new TableIterators.Rows(reader, fields));
  }

  private void announce(String partitioning, SQLConf session) {
    SparkContext spark = dependency.rdd().context();
    spark
        .listenerBus()
        .post(
            new FaroEvent.ExchangeStarted(
                FaroEvent.FORMAT_VERSION,
                dependency.shuffleId(),
                Events.executionId(spark),
                spec.backend(),
                Events.planText(partitioning, session),
                Stream.of(spec.schema().fieldNames())
                    .limit(MAX_ANNOUNCED_COLUMNS)
                    .map(name -> Events.planText(name, session))
                    .toList(),
                spec.maps(),
                spec.partitions(),
                dependency.rdd().id(),
                spec.metrics().accumulatorIds()));
  }
}
