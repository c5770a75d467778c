package dev.faro.report;

import dev.faro.config.Settings;
import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent;
import dev.faro.shim.Scala;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskEndReason;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.TaskKilled;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import org.apache.spark.storage.RDDInfo;
import org.jspecify.annotations.Nullable;

/** Builds the report from nothing but what an event log holds, so that a replay gives the same. */
public final class ReportListener extends SparkListener {
  /** A bound for when Spark drops the events that end queries. */
  private static final int MAX_RUNNING_QUERIES = 1000;

  private final Tally application = new Tally(null);
  private final ExchangeLog exchanges;
  private final ExchangeLog opaque;
  private final FallbackLog fallbacks = new FallbackLog();
  private final Map<Long, String> runningQueries = new LinkedHashMap<>();
  private final Map<Integer, Tally> runningMapStages = new HashMap<>();
  private long unreadEvents;

  public ReportListener(SparkConf conf) {
    int retained = Settings.RETAINED_EXCHANGES.from(conf);
    exchanges = new ExchangeLog(retained, application);
    opaque = new ExchangeLog(retained, application);
  }

  public synchronized Report report() {
    return new Report(
        Report.FORMAT_VERSION,
        totals(),
        exchanges.newestFirst(),
        opaque.newestFirst(),
        fallbacks.commonestFirst(),
        unreadEvents);
  }

  public synchronized Report.Totals totals() {
    Tally total = exchanges.total;
    return new Report.Totals(
        exchanges.count(),
        fallbacks.leftToSpark(),
        fallbacks.count(),
        exchanges.sealed() + opaque.sealed(),
        total.traffic(),
        total.times(),
        application.faults(),
        application.requests(),
        new Report.Opaque(opaque.count(), opaque.total.traffic()));
  }

  /** How many partitions a shuffle has, if it is among those that are kept. */
  synchronized Optional<Integer> partitionsOf(int shuffleId) {
    return ofShuffle(shuffleId).map(entry -> entry.start.partitions());
  }

  @Override
  public synchronized void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof FaroEvent own) {
      onFaroEvent(own);
    } else if (event instanceof SparkListenerSQLExecutionStart start) {
      runningQueries.put(
          start.executionId(), Events.shortened(String.valueOf(start.description())));
      if (runningQueries.size() > MAX_RUNNING_QUERIES) {
        runningQueries.remove(runningQueries.keySet().iterator().next());
      }
    } else if (event instanceof SparkListenerSQLExecutionEnd end) {
      runningQueries.remove(end.executionId());
    }
  }

  @Override
  public synchronized void onStageSubmitted(SparkListenerStageSubmitted event) {
    // Spark also submits a stage whose output is all there, with no tasks.
    if (event.stageInfo().numTasks() == 0) {
      return;
    }
    for (RDDInfo rdd : Scala.list(event.stageInfo().rddInfos())) {
      exchanges.ofMapMark(rdd.id()).ifPresent(entry -> startMaps(event.stageInfo(), entry));
    }
  }

  @Override
  public synchronized void onStageCompleted(SparkListenerStageCompleted event) {
    runningMapStages.remove(event.stageInfo().stageId());
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd event) {
    if (event.reason() instanceof FetchFailed failure) {
      ofShuffle(failure.shuffleId())
          .ifPresent(entry -> entry.tally.count(Tally.Fault.FETCH_FAILURE));
    }
    Tally written = runningMapStages.get(event.stageId());
    for (AccumulableInfo accumulator : Scala.list(event.taskInfo().accumulables())) {
      Optional<ExchangeLog.Entry> marked = opaque.ofMapMark(accumulator.id());
      if (marked.isPresent()) {
        marked.get().noteRun(event.stageId(), event.stageAttemptId());
        written = marked.get().tally;
      } else if (accumulator.update().isDefined()) {
        exchanges.record(accumulator.id(), accumulator.update().get());
        opaque.record(accumulator.id(), accumulator.update().get());
      }
    }
    if (written != null && isOwnFailure(event.reason())) {
      written.count(Tally.Fault.FAILED_MAP_TASK);
    }
  }

  private static boolean isOwnFailure(TaskEndReason reason) {
    return reason instanceof TaskFailedReason
        && !(reason instanceof TaskKilled || reason instanceof FetchFailed);
  }

  private Optional<ExchangeLog.Entry> ofShuffle(int id) {
    return exchanges.ofShuffle(id).or(() -> opaque.ofShuffle(id));
  }

  private void startMaps(StageInfo stage, ExchangeLog.Entry entry) {
    runningMapStages.put(stage.stageId(), entry.tally);
    entry.noteRun(stage.stageId(), stage.attemptNumber());
  }

  private void onFaroEvent(FaroEvent event) {
    if (event.formatVersion() > FaroEvent.FORMAT_VERSION) {
      unreadEvents++;
    } else if (event instanceof FaroEvent.ExchangeStarted start) {
      exchanges.add(ExchangeLog.Start.of(start), query(start.executionId()));
    } else if (event instanceof FaroEvent.OpaqueShuffleStarted start) {
      opaque.add(ExchangeLog.Start.of(start), query(start.executionId()));
    } else if (event instanceof FaroEvent.PartitionsMeasured measured) {
      ofShuffle(measured.shuffleId()).ifPresent(entry -> entry.sizes = measured.sizes());
    } else if (event instanceof FaroEvent.FellBack fallback) {
      fallbacks.add(fallback, query(fallback.executionId()));
    }
  }

  private Report.@Nullable Query query(@Nullable Long id) {
    return id == null ? null : new Report.Query(id, runningQueries.getOrDefault(id, ""));
  }
}
