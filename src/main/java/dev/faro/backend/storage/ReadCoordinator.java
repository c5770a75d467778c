package dev.faro.backend.storage;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.faro.config.MergeMode;
import dev.faro.config.Settings;
import dev.faro.util.DriverEndpoint;
import dev.faro.util.MapOutputs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/**
 * Handles the {@code storage} backend's RPCs on the driver. It gives tasks the Hadoop settings,
 * assigns the objects to compact, and looks for all lost objects when a task reports one.
 */
final class ReadCoordinator extends SparkListener {
  static final String HADOOP_SETTINGS = "hadoop settings";
  static final String COMPACT = "compact";
  static final String COMPACTED = "compacted";
  static final String CHECK_LOSSES = "check losses";

  private record LossCheck(Object stageAttempt, CompletableFuture<Boolean> end) {}

  private final MapOutputTrackerMaster tracker;
  private final MergeMode mode;
  private final ObjectStore store;
  private final RetryingCalls calls;
  private final ObjectPaths paths;
  private final Map<Integer, CompactionTracker> compactions = new ConcurrentHashMap<>();
  private final Map<Integer, LossCheck> lossChecks = new ConcurrentHashMap<>();

  ReadCoordinator(SparkEnv env, ObjectStore store, RetryingCalls calls, ObjectPaths paths) {
    this.tracker = (MapOutputTrackerMaster) env.mapOutputTracker();
    this.mode = Settings.STORAGE_MERGE.from(env.conf());
    this.store = store;
    this.calls = calls;
    this.paths = paths;
  }

  static String endpointName(ObjectPaths paths) {
    return "FaroStorage-" + paths.application();
  }

  CompletableFuture<Object> answer(List<?> request) {
    int generationId = (Integer) request.get(1);
    return switch ((String) request.get(0)) {
      case HADOOP_SETTINGS -> completedFuture(store.hadoopSettings());
      case COMPACT ->
          compact(
              generationId,
              (Integer) request.get(2),
              (Long) request.get(3),
              (Integer) request.get(4));
      case COMPACTED -> {
        Optional.ofNullable(compactions.get(generationId))
            .ifPresent(
                compaction -> compaction.finish((Long) request.get(2), (Long) request.get(3)));
        yield completedFuture(true);
      }
      case CHECK_LOSSES ->
          checkForLosses(
              generationId, (Integer) request.get(2), (Integer) request.get(3), request.get(4));
      default -> throw new IllegalArgumentException("Unknown request " + request.get(0));
    };
  }

  void forget(int generationId) {
    compactions.remove(generationId);
    lossChecks.remove(generationId);
  }

  /**
   * Releases the compaction group of a task that did not succeed. A task that is killed, or dies
   * with its executor, cannot do that itself.
   */
  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    if (!event.taskInfo().successful()) {
      compactions.values().forEach(compaction -> compaction.finish(event.taskInfo().taskId(), 0));
    }
  }

  private CompletableFuture<Object> compact(
      int generationId, int shuffleId, long taskId, int tasks) {
    CompactionTracker compaction =
        Objects.requireNonNull(
            compactions.compute(
                generationId,
                (id, known) ->
                    known == null || (known.end().isDone() && known.isOutdated(outputs(shuffleId)))
                        ? new CompactionTracker(
                            CompactionGroup.plan(mode, List.copyOf(outputs(shuffleId)), tasks))
                        : known));
    Optional<CompactionGroup> group = compaction.claim(taskId);
    if (group.isPresent()) {
      return completedFuture(group.get().toMessage());
    }
    return compaction.end().isDone()
        ? completedFuture(
            compaction.usable(outputs(shuffleId)).stream().map(CompactedObject::toMessage).toList())
        : DriverEndpoint.again(compaction.end());
  }

  /**
   * Lists all of a shuffle's objects and unregisters the missing map outputs, once for each stage
   * attempt that reports a loss. A stage attempt would report only a few lost maps before it ends,
   * and by default Spark allows only four attempts.
   */
  private CompletableFuture<Object> checkForLosses(
      int generationId, int shuffleId, int maps, Object stageAttempt) {
    LossCheck check =
        Objects.requireNonNull(
            lossChecks.compute(
                generationId,
                (id, latest) ->
                    latest != null && latest.stageAttempt.equals(stageAttempt)
                        ? latest
                        : new LossCheck(
                            stageAttempt,
                            calls.runUnhedged(() -> unregisterMissing(id, shuffleId, maps)))));
    return DriverEndpoint.held(check.end, done -> true);
  }

  private boolean unregisterMissing(int generationId, int shuffleId, int maps) throws IOException {
    // Read the statuses first, since the listing could miss an output that is registered after it.
    Map<Integer, MapStatus> statuses = MapOutputs.of(tracker, shuffleId);
    Map<String, Long> lengths = new HashMap<>();
    List<LocatedFileStatus> blocks = new ArrayList<>();
    for (Path folder : paths.folders(generationId, maps)) {
      blocks.addAll(store.listBlocks(folder));
      store
          .list(folder)
          .forEach(object -> lengths.put(object.getPath().getName(), object.getLen()));
    }
    lengths.keySet().removeAll(new LostHdfsBlocks(calls).namesAmong(blocks));
    statuses.forEach(
        (map, status) -> {
          MapObject output = MapObject.of(map, status);
          if (output.length()
              != lengths.getOrDefault(paths.map(generationId, output.attempt()).getName(), 0L)) {
            tracker.unregisterMapOutput(shuffleId, map, status.location());
          }
        });
    return true;
  }

  private Set<MapObject> outputs(int shuffleId) {
    Set<MapObject> outputs = new LinkedHashSet<>();
    MapOutputs.of(tracker, shuffleId)
        .forEach((map, status) -> outputs.add(MapObject.of(map, status)));
    return outputs;
  }
}
