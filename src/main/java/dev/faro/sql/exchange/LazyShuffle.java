package dev.faro.sql.exchange;

import dev.faro.delivery.Backends;
import dev.faro.delivery.DeliverySpec;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.exchange.Sampling;
import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent;
import dev.faro.runtime.DriverRuntime;
import dev.faro.runtime.OutageFallback;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.RowChecksums;
import dev.faro.sql.runtimefilter.DeferredMapStage;
import dev.faro.sql.runtimefilter.KeyCollector;
import dev.faro.sql.runtimefilter.RuntimeFilter;
import dev.faro.sql.runtimefilter.UpstreamFilters;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.faro.ExchangeShuffle;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroGateExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.concurrent.Future;
import scala.concurrent.Future$;

/** Turns a plan node into a registered shuffle, the first time that Spark needs one. */
final class LazyShuffle implements ExchangeShuffle {
  private final FaroExchangeExec node;
  private final PlannedExchange decision;
  private volatile String backendLabel;
  private volatile @Nullable RegisteredShuffle shuffle;

  LazyShuffle(FaroExchangeExec node, PlannedExchange decision) {
    this.node = node;
    this.decision = decision;
    this.backendLabel = decision.backend();
  }

  @Override
  public String backendLabel() {
    return decision.sealed() ? backendLabel + ", sealed" : backendLabel;
  }

  @Override
  public ShuffleDependency<?, ?, ?> dependency() {
    return shuffle().dependency();
  }

  @Override
  public Future<MapOutputStatistics> submit() {
    ShuffleDependency<?, ?, ?> dependency = dependency();
    int maps = dependency.rdd().getNumPartitions();
    List<RuntimeFilter> filters = gatesBelow(node, RuntimeFilter.class).toList();
    Future<MapOutputStatistics> stage =
        filters.isEmpty() || maps == 0
            ? start(dependency)
            : DeferredMapStage.submit(node, filters, () -> start(dependency));
    gatesBelow(node, KeyCollector.class)
        .forEach(keys -> keys.follow(stage, maps, node.conf().exchangeReuseEnabled()));
    return stage;
  }

  @Override
  public ShufflePartitionSpec[] everyPartition() {
    return shuffle().everyPartition();
  }

  @Override
  public RDD<InternalRow> rows(ShufflePartitionSpec[] reads) {
    return shuffle().read(reads).rows();
  }

  @Override
  public RDD<ColumnarBatch> batches(ShufflePartitionSpec[] reads) {
    return shuffle().read(reads).batches();
  }

  @SuppressWarnings("NullAway") // Null statistics are how AQE is told that there is no input.
  private static Future<MapOutputStatistics> start(ShuffleDependency<?, ?, ?> dependency) {
    RDD<?> input = dependency.rdd();
    return input.getNumPartitions() == 0
        ? Future$.MODULE$.successful(null)
        : input.context().submitMapStage(dependency);
  }

  /** Under AQE, earlier stages are leaves. */
  private static <T> Stream<T> gatesBelow(SparkPlan plan, Class<T> kind) {
    Stream<T> own =
        plan instanceof FaroGateExec gate && kind.isInstance(gate.gates())
            ? Stream.of(kind.cast(gate.gates()))
            : Stream.empty();
    return Stream.concat(
        own, Scala.list(plan.children()).stream().flatMap(child -> gatesBelow(child, kind)));
  }

  /** Locks the node, as its lazy values do; a second lock could be taken in either order. */
  private RegisteredShuffle shuffle() {
    synchronized (node) {
      RegisteredShuffle registered = shuffle;
      if (registered == null) {
        registered = register();
        shuffle = registered;
      }
      return registered;
    }
  }

  private RegisteredShuffle register() {

    MapSide mapSide = MapSide.of(node, decision.routedBySpark());
    SparkContext spark = mapSide.input().context();
    DriverRuntime runtime = DriverRuntime.of(spark).orElseThrow();
    ExchangeMetrics metrics = new ExchangeMetrics(node.metrics());
    postPartitionCount(spark, metrics, mapSide.partitions());
    // One copy, or the dependency could come to rely on checksums that tasks do not compute.
    SQLConf session = node.conf().clone();
    Optional<OutageFallback> diversion =
        OutageFallback.find(runtime, decision.backend(), decision.strict(), mapSide.partitions());
    if (diversion.isPresent()) {
      Events.postFallback(
          mapSide.input(), session, diversion.get().objection(), /* leftToSpark= */ false);
      backendLabel = diversion.get().label();
    }
    String backend = diversion.isPresent() ? Backends.LOCAL : decision.backend();
    DeliverySpec delivery =
        runtime.newSpec(
            backend, mapSide.input(), mapSide.partitions(), decision.options().delivery());
    List<FaroEvent.Filter> filters = UpstreamFilters.of(node);
    ExchangeSpec spec =
        new ExchangeSpec(
            delivery,
            node.schema(),
            decision.options(),
            RowChecksums.areWanted(session),
            metrics,
            Sampling.create(spark, !filters.isEmpty()));
    return RegisteredShuffle.register(
        runtime, mapSide.input(), spec, node.outputPartitioning().toString(), filters, session);
  }

  private static void postPartitionCount(SparkContext spark, ExchangeMetrics metrics, int count) {
    metrics.partitions().set(count);
    SQLMetrics.postDriverMetricUpdates(
        spark,
        spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        Scala.seq(List.of(metrics.partitions())));
  }
}
