package dev.faro.api;

import dev.faro.column.ColumnTypes;
import dev.faro.config.Setting;
import dev.faro.delivery.Backends;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.exchange.ExchangeOptions;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.exchange.write.MapInput;
import dev.faro.runtime.DriverRuntime;
import dev.faro.shim.Scala;
import dev.faro.shim.SparkLine;
import dev.faro.spi.ShuffleBackend;
import dev.faro.sql.exec.ColumnarShuffle;
import java.util.Optional;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * A shuffle whose ends may be Arrow IPC bytes. It lives on the driver, and its data is removed once
 * it and its RDDs are garbage.
 */
public final class ArrowShuffle {
  private final ColumnarShuffle shuffle;

  private ArrowShuffle(ColumnarShuffle shuffle) {
    this.shuffle = shuffle;
  }

  /** The shuffle of an exchange that Faro carries, or of the query stage or reuse around one. */
  public static Optional<ArrowShuffle> of(SparkPlan node) {
    if (node instanceof QueryStageExec stage) {
      return of(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      return of(reused.child());
    } else if (node instanceof FaroExchangeExec exchange) {
      return DriverRuntime.current()
          .map(
              coordinator ->
                  new ArrowShuffle(ColumnarShuffle.of(coordinator, exchange.shuffleDependency())));
    }
    return Optional.empty();
  }

  /** Why {@link #write} would refuse this schema now. This may ask the backend whether it is up. */
  public static Optional<String> objection(StructType schema) {
    DriverRuntime coordinator = DriverRuntime.current().orElse(null);
    if (coordinator == null) {
      return Optional.of("spark.shuffle.manager is not dev.faro.FaroShuffleManager");
    }
    ShuffleBackend backend = backend(coordinator);
    return Backends.objection(backend, coordinator.conf())
        .or(() -> ColumnTypes.objection(schema))
        .or(() -> coordinator.outage(backend).map(why -> backend.name() + " at " + why));
  }

  /**
   * A shuffle with a map task for each partition of {@code input}, under the active session's
   * settings. Nothing runs until a job reads it.
   *
   * @throws IllegalStateException if there is an {@link #objection}
   */
  public static <T> ArrowShuffle write(
      RDD<T> input, StructType schema, int partitions, ArrowProducer<T> producer) {
    if (partitions < 1) {
      throw new IllegalArgumentException("partitions is " + partitions + "; give at least 1.");
    }
    Optional<String> objection = objection(schema);
    if (objection.isPresent()) {
      throw new IllegalStateException("Faro cannot carry this shuffle: " + objection.get());
    }
    DriverRuntime coordinator = DriverRuntime.current().orElseThrow();
    ShuffleBackend backend = backend(coordinator);
    SQLConf session = SQLConf.get().clone();
    ExchangeSpec spec =
        new ExchangeSpec(
            backend.name(),
            backend.properties(coordinator.conf()),
            schema,
            input.getNumPartitions(),
            partitions,
            ExchangeOptions.from(settings()).withArrowEncoding(),
            SparkLine.wantsRowChecksums(session),
            ExchangeMetrics.create(input.context()));
    MapInput.Producer<T> body =
        (items, pusher) -> producer.produce(Scala.javaIterator(items), new ArrowPusher(pusher));
    return new ArrowShuffle(
        ColumnarShuffle.register(
            coordinator,
            MapInput.ofMessages(input, body),
            spec,
            "partitioned by a native engine",
            session));
  }

  /** The name of the backend that holds the frames. */
  public String backend() {
    return shuffle.spec().backend();
  }

  /** For an engine's own plan node, which submits the map stage under adaptive execution. */
  public ShuffleDependency<?, ?, ?> dependency() {
    return shuffle.dependency();
  }

  /** An RDD with one stream in each of the shuffle's partitions. */
  public RDD<ArrowStream> streams() {
    return streams(shuffle.everyPartition());
  }

  /** An RDD with one stream for each of adaptive execution's reads. */
  public RDD<ArrowStream> streams(ShufflePartitionSpec[] reads) {
    return shuffle.streams(reads, ArrowStream.class, ArrowStream::new);
  }

  /** The shuffle's partitions as Spark's rows. Each is valid until the next is asked for. */
  public RDD<InternalRow> rows() {
    return rows(shuffle.everyPartition());
  }

  /** As {@link #rows()}, for each of adaptive execution's reads. */
  public RDD<InternalRow> rows(ShufflePartitionSpec[] reads) {
    return shuffle.rows(reads);
  }

  private static ShuffleBackend backend(DriverRuntime coordinator) {
    return coordinator.backends().select(settings(), coordinator.conf());
  }

  private static Setting.Source settings() {
    SQLConf session = SQLConf.get();
    return key -> session.getConfString(key, null);
  }
}
