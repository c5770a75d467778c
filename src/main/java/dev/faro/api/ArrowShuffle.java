package dev.faro.api;

import dev.faro.column.ColumnTypes;
import dev.faro.config.FallbackReason;
import dev.faro.config.Setting;
import dev.faro.delivery.Backends;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.exchange.ExchangeOptions;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.exchange.SizeEstimateAccumulators;
import dev.faro.exchange.read.ExchangeRdd;
import dev.faro.exchange.write.MapInput;
import dev.faro.runtime.DriverRuntime;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.RowChecksums;
import dev.faro.spi.ShuffleBackend;
import dev.faro.sql.exchange.RegisteredShuffle;
import dev.faro.sql.plan.SessionSettings;
import java.util.List;
import java.util.Optional;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext$;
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
 * A shuffle that a native engine can write or read as Arrow IPC bytes. This object lives on the
 * driver, and the shuffle's data is removed once it and its RDDs have been garbage-collected.
 */
public final class ArrowShuffle {
  private final RegisteredShuffle shuffle;

  private ArrowShuffle(RegisteredShuffle shuffle) {
    this.shuffle = shuffle;
  }

  /**
   * Returns the shuffle of a Faro exchange. The node may also be a query stage or a reused exchange
   * that wraps one.
   */
  public static Optional<ArrowShuffle> of(SparkPlan node) {
    if (node instanceof QueryStageExec stage) {
      return of(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      return of(reused.child());
    } else if (node instanceof FaroExchangeExec exchange) {
      ShuffleDependency<?, ?, ?> dependency = exchange.shuffleDependency();
      return DriverRuntime.of(dependency.rdd().context())
          .map(runtime -> new ArrowShuffle(RegisteredShuffle.of(runtime, dependency)));
    }
    return Optional.empty();
  }

  /**
   * Returns a plan node's output as an RDD with one Arrow stream in each partition. The node must
   * be a Faro exchange, or a query stage, reused exchange or AQE shuffle read that wraps one.
   *
   * @throws IllegalArgumentException if it is none of these
   */
  public static RDD<ArrowStream> streamsOf(SparkPlan node) {
    RDD<?> read = node.supportsColumnar() ? node.executeColumnar() : node.execute();
    if (read instanceof ExchangeRdd<?> exchange) {
      return exchange.reads().streams(ArrowStream.class, ArrowStream::new);
    }
    throw new IllegalArgumentException(
        node.nodeName() + " does not read an exchange that Faro carries.");
  }

  /**
   * Returns why {@link #write} would now refuse this schema, or nothing if it would accept it. This
   * may ask the backend whether it is available.
   */
  public static Optional<String> objection(StructType schema) {
    DriverRuntime runtime =
        Scala.optional(SparkContext$.MODULE$.getActive()).flatMap(DriverRuntime::of).orElse(null);
    if (runtime == null) {
      return Optional.of("spark.shuffle.manager is not dev.faro.FaroShuffleManager");
    }
    ShuffleBackend backend = backend(runtime);
    return Backends.fallbackReason(backend, runtime.conf())
        .map(FallbackReason::detail)
        .or(() -> ColumnTypes.whyUnknown(schema))
        .or(() -> runtime.outage(backend).map(why -> backend.name() + " at " + why));
  }

  /**
   * Creates a shuffle with one map task for each partition of {@code input}, under the active
   * session's settings. Nothing runs until a job reads the shuffle.
   *
   * @throws IllegalStateException if {@link #objection} returns a reason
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
    DriverRuntime runtime = DriverRuntime.of(input.context()).orElseThrow();
    ShuffleBackend backend = backend(runtime);
    SQLConf session = SQLConf.get().clone();
    ExchangeOptions options = ExchangeOptions.from(settings(runtime)).withArrowEncoding();
    ExchangeSpec spec =
        new ExchangeSpec(
            runtime.newSpec(backend.name(), input, partitions, options.delivery()),
            schema,
            options,
            RowChecksums.areWanted(session),
            ExchangeMetrics.create(input.context()),
            SizeEstimateAccumulators.create(input.context(), false));
    MapInput.Producer<T> body =
        (items, pusher) -> producer.produce(Scala.javaIterator(items), new ArrowPusher(pusher));
    return new ArrowShuffle(
        RegisteredShuffle.register(
            runtime,
            MapInput.ofMessages(input, body),
            spec,
            "partitioned by a native engine",
            List.of(),
            session));
  }

  /** Returns the name of the backend that stores the shuffle's data. */
  public String backend() {
    return shuffle.spec().delivery().backend();
  }

  /**
   * Returns the shuffle's dependency, with which an engine's own plan node can submit the map stage
   * under AQE.
   */
  public ShuffleDependency<?, ?, ?> dependency() {
    return shuffle.dependency();
  }

  /** Returns an RDD with one Arrow stream for each of the shuffle's partitions. */
  public RDD<ArrowStream> streams() {
    return streams(shuffle.everyPartition());
  }

  /** Returns an RDD with one Arrow stream for each of AQE's partition specs. */
  public RDD<ArrowStream> streams(ShufflePartitionSpec[] reads) {
    return shuffle.read(reads).streams(ArrowStream.class, ArrowStream::new);
  }

  /**
   * Returns the shuffle's partitions as Spark's rows. Each row is valid only until the next is
   * requested.
   */
  public RDD<InternalRow> rows() {
    return rows(shuffle.everyPartition());
  }

  /**
   * Returns rows as {@link #rows()} does, with one RDD partition for each of AQE's partition specs.
   */
  public RDD<InternalRow> rows(ShufflePartitionSpec[] reads) {
    return shuffle.read(reads).rows();
  }

  private static ShuffleBackend backend(DriverRuntime runtime) {
    return runtime.backends().select(settings(runtime), runtime.conf());
  }

  private static Setting.Source settings(DriverRuntime runtime) {
    return SessionSettings.of(SQLConf.get(), runtime.conf());
  }
}
