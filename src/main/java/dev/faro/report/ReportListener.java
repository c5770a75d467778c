package dev.faro.report;

import dev.faro.config.Settings;
import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent;
import dev.faro.metrics.ShuffleMetric;
import dev.faro.shim.FaroBuild;
import dev.faro.shim.Scala;
import dev.faro.util.BoundedCollections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskEndReason;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.TaskKilled;
import org.apache.spark.executor.ShuffleWriteMetrics;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEnvironmentUpdate;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.sql.execution.ui.SparkListenerDriverAccumUpdates;
import org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * A listener that builds the {@link Report} for Faro's UI tab. It uses only what an event log
 * contains, so that a History Server's replay gives the same report as the live application.
 */
public final class ReportListener extends SparkListener {
  /**
   * How many queries and stages are remembered. They cannot simply be removed at their end, since
   * Spark may drop the event that ends a query, and a stage's tasks may outlive it.
   */
  private static final int REMEMBERED = 2000;

  private static final int SHOWN_COLUMNS = 10;

  private final MetricTotals application = new MetricTotals(null);
  private final ShuffleHistory exchanges;
  private final ShuffleHistory opaque;
  private final ShuffleHistory pipelined;
  private final FallbackTracker fallbacks = new FallbackTracker();
  private final ColumnSizes columns = new ColumnSizes();
  private final Map<Long, String> runningQueries = BoundedCollections.map(REMEMBERED);
  private final Map<Integer, RunningStage> stages = BoundedCollections.map(REMEMBERED);
  private @Nullable FaroBuild build;
  private long shuffleBytes;
  private long unreadEvents;
  private boolean usesFaro;

  public ReportListener(SparkConf conf) {
    int retained = Settings.RETAINED_EXCHANGES.from(conf);
    exchanges = new ShuffleHistory(retained, application);
    opaque = new ShuffleHistory(retained, application);
    pipelined = new ShuffleHistory(retained, application);
  }

  public synchronized Report report() {
    return new Report(
        Report.FORMAT_VERSION,
        build,
        totals(),
        exchanges.newestFirst(),
        opaque.newestFirst(),
        pipelined.newestFirst(),
        fallbacks.fallbacks.largestFirst(),
        fallbacks.others.largestFirst(),
        columns.largest(SHOWN_COLUMNS),
        unreadEvents);
  }

  public synchronized Report.Totals totals() {
    return new Report.Totals(
        shuffleBytes,
        shuffleBytes + exchanges.savedBytes() + opaque.savedBytes(),
        exchanges.unestimatedBytes() + opaque.unestimatedBytes(),
        fallbacks.sparkExchangeBytes(),
        exchanges.count(),
        fallbacks.leftToSpark(),
        fallbacks.fallbacks.count(),
        exchanges.sealed() + opaque.sealed() + pipelined.sealed(),
        exchanges.total.traffic(),
        exchanges.total.times(),
        application.faults(),
        application.requests(),
        opaque.group(),
        pipelined.group());
  }

  /** Whether the events come from an application that uses Faro. */
  public synchronized boolean usesFaro() {
    return usesFaro;
  }

  /** Returns the description of a stored (not pipelined) shuffle, if it is still kept. */
  synchronized Optional<ShuffleInfo> infoOf(int shuffleId) {
    return ofShuffle(shuffleId).map(entry -> entry.start);
  }

  /**
   * Reads the application's settings. A live listener is added too late to receive the event that
   * has them.
   */
  public synchronized void noteSettings(List<Tuple2<String, String>> pairs) {
    Map<String, String> settings = new HashMap<>();
    pairs.forEach(pair -> settings.put(pair._1(), pair._2()));
    // Check the manager too: an application without Faro may have copied the build's settings from
    // one with it.
    if ("dev.faro.FaroShuffleManager".equals(settings.get("spark.shuffle.manager"))) {
      usesFaro = true;
      build = FaroBuild.recordedIn(settings).orElse(null);
    }
  }

  @Override
  public void onEnvironmentUpdate(SparkListenerEnvironmentUpdate event) {
    Scala.optional(event.environmentDetails().get("Spark Properties"))
        .ifPresent(settings -> noteSettings(Scala.list(settings)));
  }

  @Override
  public synchronized void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof FaroEvent own) {
      onFaroEvent(own);
    } else if (event instanceof SparkListenerSQLExecutionStart start) {
      runningQueries.put(
          start.executionId(), Events.shortened(String.valueOf(start.description())));
      fallbacks.findIn(start.sparkPlanInfo(), known(start.executionId()));
    } else if (event instanceof SparkListenerSQLAdaptiveExecutionUpdate update) {
      fallbacks.findIn(update.sparkPlanInfo(), known(update.executionId()));
    } else if (event instanceof SparkListenerDriverAccumUpdates updates) {
      Scala.list(updates.accumUpdates())
          .forEach(update -> fallbacks.noteDriverUpdate(((Number) update._1()).longValue()));
    } else if (event instanceof SparkListenerSQLExecutionEnd end) {
      runningQueries.remove(end.executionId());
    }
  }

  @Override
  public synchronized void onStageSubmitted(SparkListenerStageSubmitted event) {
    StageInfo info = event.stageInfo();
    // Spark also submits a stage whose output is already complete, with no tasks.
    if (info.numTasks() > 0) {
      RunningStage stage = RunningStage.of(info);
      stages.put(info.stageId(), stage);
      exchanges
          .ofMapSideId(stage.rddId())
          .ifPresent(entry -> entry.noteRun(info.stageId(), info.attemptNumber()));
    }
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd event) {
    if (event.reason() instanceof FetchFailed failure) {
      ofShuffle(failure.shuffleId())
          .ifPresent(entry -> entry.totals.count(MetricTotals.Fault.FETCH_FAILURE));
    }
    RunningStage stage = stages.getOrDefault(event.stageId(), new RunningStage(-1, ""));
    Optional<ShuffleStats> written =
        recordUpdates(event).or(() -> exchanges.ofMapSideId(stage.rddId()));
    written.ifPresent(ShuffleStats::countDroppedRows);
    if (isOwnFailure(event.reason())) {
      written.ifPresent(entry -> entry.totals.count(MetricTotals.Fault.FAILED_MAP_TASK));
    }
    if (event.taskMetrics() == null || !event.taskType().equals("ShuffleMapTask")) {
      return;
    }
    ShuffleWriteMetrics output = event.taskMetrics().shuffleWriteMetrics();
    Optional<ShuffleStats> streamed = pipelined.ofMapSideId(stage.rddId());
    if (streamed.isPresent()) {
      streamed.get().totals.add(ShuffleMetric.ROWS, output.recordsWritten());
      streamed.get().totals.add(ShuffleMetric.BYTES, output.bytesWritten());
    } else if (!(event.reason() instanceof TaskFailedReason)) {
      shuffleBytes += output.bytesWritten();
      fallbacks.addTask(
          stage,
          Scala.list(event.taskInfo().accumulables()),
          output.bytesWritten(),
          written.isPresent());
    }
  }

  /** Records a task's accumulator updates, and returns the opaque shuffle that it wrote, if any. */
  private Optional<ShuffleStats> recordUpdates(SparkListenerTaskEnd event) {
    Optional<ShuffleStats> written = Optional.empty();
    for (AccumulableInfo accumulator : Scala.list(event.taskInfo().accumulables())) {
      Optional<ShuffleStats> marked = opaque.ofMapSideId(accumulator.id());
      if (marked.isPresent()) {
        marked.get().noteRun(event.stageId(), event.stageAttemptId());
        written = marked;
      } else if (accumulator.update().isDefined()) {
        exchanges.record(accumulator.id(), accumulator.update().get());
        opaque.record(accumulator.id(), accumulator.update().get());
      }
    }
    return written;
  }

  private static boolean isOwnFailure(TaskEndReason reason) {
    return reason instanceof TaskFailedReason
        && !(reason instanceof TaskKilled || reason instanceof FetchFailed);
  }

  private Optional<ShuffleStats> ofShuffle(int id) {
    return exchanges.ofShuffle(id).or(() -> opaque.ofShuffle(id));
  }

  private void onFaroEvent(FaroEvent event) {
    usesFaro = true;
    if (event.formatVersion() > FaroEvent.FORMAT_VERSION) {
      unreadEvents++;
    } else if (event instanceof FaroEvent.ExchangeStarted start) {
      exchanges.add(ShuffleInfo.of(start), query(start.executionId()));
    } else if (event instanceof FaroEvent.OpaqueShuffleStarted start) {
      opaque.add(ShuffleInfo.of(start), query(start.executionId()));
    } else if (event instanceof FaroEvent.PipelinedShuffleStarted start) {
      pipelined.add(ShuffleInfo.of(start), query(start.executionId()));
    } else if (event instanceof FaroEvent.PartitionsMeasured measured) {
      ofShuffle(measured.shuffleId()).ifPresent(entry -> entry.sizes = measured.sizes());
    } else if (event instanceof FaroEvent.ColumnsMeasured measured) {
      ofShuffle(measured.shuffleId())
          .ifPresent(entry -> entry.divideAmongColumns(measured.shares(), columns));
    } else if (event instanceof FaroEvent.FellBack fallback) {
      fallbacks.add(fallback, query(fallback.executionId()));
    }
  }

  private Report.@Nullable Query query(@Nullable Long id) {
    return id == null ? null : known(id);
  }

  private Report.Query known(long id) {
    return new Report.Query(id, runningQueries.getOrDefault(id, ""));
  }
}
