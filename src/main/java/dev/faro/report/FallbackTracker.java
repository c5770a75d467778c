package dev.faro.report;

import dev.faro.config.Settings;
import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent.FellBack;
import dev.faro.shim.Scala;
import dev.faro.util.BoundedCollections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.sql.execution.SparkPlanInfo;
import org.jspecify.annotations.Nullable;

/**
 * Counts the shuffles that fell back to Spark or to another backend, and their bytes, by reason.
 *
 * <p>A fallback's event is posted during planning, which {@code EXPLAIN} also does. It is therefore
 * counted only once a task or a metric shows that the shuffle runs.
 */
final class FallbackTracker {
  private static final int REMEMBERED = 2000;

  /** Among the SQL metrics that tasks update, only an exchange has one with this name. */
  private static final String EXCHANGE_METRIC = "data size";

  private static final String NOT_SQL = "Not a SQL exchange, but the shuffle of an RDD or a limit";
  private static final String UNEXPLAINED = "A SQL exchange for which the log gives no reason";

  /** A fallback whose event has been seen, and whose shuffle may not have run yet. */
  private final class Planned {
    final FellBack event;
    final Report.@Nullable Query query;
    boolean counted;

    Planned(FellBack event, Report.@Nullable Query query) {
      this.event = event;
      this.query = query;
    }

    void run() {
      if (!counted) {
        counted = true;
        leftToSpark += event.leftToSpark() ? 1 : 0;
        fallbacks.count(event.reason(), event.remedy(), new Report.Example(query, event.detail()));
      }
    }
  }

  final FallbackCounts fallbacks = new FallbackCounts();
  final FallbackCounts others = new FallbackCounts();

  private final Map<Integer, FellBack> byNode = BoundedCollections.map(REMEMBERED);
  private final Map<Long, Planned> byAccumulator = BoundedCollections.map(REMEMBERED);
  private final Map<Integer, Planned> byRdd = BoundedCollections.map(REMEMBERED);
  private final Map<Integer, Boolean> otherRdds = BoundedCollections.map(REMEMBERED);

  /**
   * The most likely fallback for an exchange that is in no logged plan, such as that of a Dataset's
   * RDD.
   */
  private @Nullable Supplier<Planned> fallbackWithoutPlan;

  private long leftToSpark;
  private long sparkExchangeBytes;

  void add(FellBack event, Report.@Nullable Query query) {
    if (event.node() != null) {
      byNode.put(event.node(), event);
      fallbackWithoutPlan = query == null ? () -> new Planned(event, null) : fallbackWithoutPlan;
    } else if (event.mapRddId() != null) {
      byRdd.put(event.mapRddId(), new Planned(event, query));
    } else {
      Planned ofFirstRelease = new Planned(event, query);
      ofFirstRelease.run();
      fallbackWithoutPlan = event.leftToSpark() ? () -> ofFirstRelease : fallbackWithoutPlan;
    }
  }

  /**
   * Finds the exchanges that fell back in a logged plan. Spark copies a node after Faro has seen
   * it, so only its logged plans have the metrics' final ids.
   */
  void findIn(SparkPlanInfo plan, Report.Query query) {
    FellBack event =
        plan.nodeName().matches("(FaroOpaque)?Exchange")
            ? byNode.get(Events.digestOf(plan.simpleString()))
            : null;
    if (event != null) {
      Planned planned = new Planned(event, query);
      Scala.list(plan.metrics()).stream()
          .filter(metric -> Set.of(EXCHANGE_METRIC, "number of partitions").contains(metric.name()))
          .forEach(metric -> byAccumulator.putIfAbsent(metric.accumulatorId(), planned));
    }
    if (!byNode.isEmpty()) {
      Scala.list(plan.children()).forEach(child -> findIn(child, query));
    }
  }

  /**
   * Counts a fallback when the driver sets its exchange's number of partitions, which happens as it
   * starts, even if it has no input.
   */
  void noteDriverUpdate(long accumulator) {
    Optional.ofNullable(byAccumulator.get(accumulator)).ifPresent(Planned::run);
  }

  /** Adds a task that has written to a shuffle, whether or not that shuffle is Faro's. */
  void addTask(RunningStage stage, List<AccumulableInfo> updates, long bytes, boolean byFaro) {
    Optional<Long> exchange =
        updates.stream()
            .filter(update -> update.name().contains(EXCHANGE_METRIC))
            .map(AccumulableInfo::id)
            .findAny();
    sparkExchangeBytes += exchange.isPresent() && !byFaro ? bytes : 0;
    Planned planned = exchange.map(byAccumulator::get).orElse(byRdd.get(stage.rddId()));
    if (planned == null && exchange.isPresent() && !byFaro && fallbackWithoutPlan != null) {
      planned = fallbackWithoutPlan.get();
      byRdd.put(stage.rddId(), planned);
    }
    if (planned != null) {
      planned.run();
      fallbacks.addBytes(planned.event.reason(), bytes);
    } else if (!byFaro) {
      addOther(stage, exchange.isPresent(), bytes);
    }
  }

  long leftToSpark() {
    return leftToSpark;
  }

  long sparkExchangeBytes() {
    return sparkExchangeBytes;
  }

  private void addOther(RunningStage stage, boolean isExchange, long bytes) {
    String reason = isExchange ? UNEXPLAINED : NOT_SQL;
    if (otherRdds.put(stage.rddId(), true) == null) {
      String remedy =
          isExchange
              ? "See whether another plugin replaces exchanges, or a session replaces spark.sql.extensions. "
              : "%s=backend carries these, and saves no bytes. A DataFrame would be carried as columns."
                  .formatted(Settings.FALLBACK.key());
      others.count(reason, remedy, new Report.Example(null, stage.name()));
    }
    others.addBytes(reason, bytes);
  }
}
