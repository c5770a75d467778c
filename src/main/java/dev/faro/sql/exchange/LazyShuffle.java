package dev.faro.sql.exchange;

import dev.faro.delivery.Backends;
import dev.faro.delivery.DeliverySpec;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.exchange.SizeEstimateAccumulators;
import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent;
import dev.faro.runtime.DriverRuntime;
import dev.faro.runtime.OutageFallback;
import dev.faro.shim.sql.RowChecksums;
import dev.faro.sql.runtimefilter.FilteredStages;
import java.util.List;
import java.util.Optional;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.faro.ExchangeShuffle;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.concurrent.Future;
import scala.concurrent.Future$;

/**
 * Registers the shuffle of one exchange node with Spark and its backend, when Spark first needs it.
 */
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
    return FilteredStages.submit(
        node, dependency.rdd().getNumPartitions(), () -> start(dependency));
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
    ExchangeMetrics.post(spark, metrics.partitions(), mapSide.partitions());
    metrics
        .unsortedMaps()
        .ifPresent(maps -> ExchangeMetrics.post(spark, maps, mapSide.input().getNumPartitions()));
    // The settings are copied once, or the dependency could expect checksums that tasks do not
    // compute.
    SQLConf session = node.conf().clone();
    Optional<OutageFallback> outage =
        OutageFallback.find(runtime, decision.backend(), decision.strict(), mapSide.partitions());
    if (outage.isPresent()) {
      Events.postFallback(
          mapSide.input(), session, outage.get().reason(), /* leftToSpark= */ false);
      backendLabel = outage.get().label();
    }
    String backend = outage.isPresent() ? Backends.LOCAL : decision.backend();
    DeliverySpec delivery =
        runtime.newSpec(
            backend, mapSide.input(), mapSide.partitions(), decision.options().delivery());
    List<FaroEvent.Filter> filters = FilteredStages.filtersUpstreamOf(node);
    ExchangeSpec spec =
        new ExchangeSpec(
            delivery,
            node.schema(),
            decision.options(),
            RowChecksums.areWanted(session),
            metrics,
            SizeEstimateAccumulators.create(spark, !filters.isEmpty()));
    return RegisteredShuffle.register(
        runtime, mapSide.input(), spec, node.outputPartitioning().toString(), filters, session);
  }
}
