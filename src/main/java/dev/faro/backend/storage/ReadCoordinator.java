package dev.faro.backend.storage;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.faro.config.MergeMode;
import dev.faro.config.Settings;
import dev.faro.util.ListEndpoint;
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
 * The driver's answers to tasks: how to reach the store, what to merge, what is merged, and what
 * else is lost.
 */
final class ReadCoordinator extends SparkListener {
  static final String HADOOP_SETTINGS = "hadoop settings";
  static final String MERGE = "merge";
  static final String MERGED = "merged";
  static final String AUDIT = "audit";

  private record Audit(Object stageAttempt, CompletableFuture<Boolean> end) {}

  private final MapOutputTrackerMaster tracker;
  private final MergeMode mode;
  private final ObjectStore store;
  private final RetryingCalls calls;
  private final ObjectPaths keys;
  private final Map<Integer, CompactionTracker> merges = new ConcurrentHashMap<>();
  private final Map<Integer, Audit> audits = new ConcurrentHashMap<>();

  ReadCoordinator(SparkEnv env, ObjectStore store, RetryingCalls calls, ObjectPaths keys) {
    this.tracker = (MapOutputTrackerMaster) env.mapOutputTracker();
    this.mode = Settings.STORAGE_MERGE.from(env.conf());
    this.store = store;
    this.calls = calls;
    this.keys = keys;
  }

  static String endpointName(ObjectPaths keys) {
    return "FaroStorage-" + keys.application();
  }

  CompletableFuture<Object> answer(List<?> request) {
    int generationId = (Integer) request.get(1);
    return switch ((String) request.get(0)) {
      case HADOOP_SETTINGS -> completedFuture(store.hadoopSettings());
      case MERGE ->
          merge(
              generationId,
              (Integer) request.get(2),
              (Long) request.get(3),
              (Integer) request.get(4));
      case MERGED -> {
        Optional.ofNullable(merges.get(generationId))
            .ifPresent(job -> job.finish((Long) request.get(2), (Long) request.get(3)));
        yield completedFuture(true);
      }
      case AUDIT ->
          audit(generationId, (Integer) request.get(2), (Integer) request.get(3), request.get(4));
      default -> throw new IllegalArgumentException("Unknown request " + request.get(0));
    };
  }

  void forget(int generationId) {
    merges.remove(generationId);
    audits.remove(generationId);
  }

  /** A task that is killed, or dies with its executor, cannot give its group up by itself. */
  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    if (!event.taskInfo().successful()) {
      merges.values().forEach(job -> job.finish(event.taskInfo().taskId(), 0));
    }
  }

  private CompletableFuture<Object> merge(int generationId, int shuffleId, long taskId, int tasks) {
    CompactionTracker job =
        Objects.requireNonNull(
            merges.compute(
                generationId,
                (id, known) ->
                    known == null || (known.end().isDone() && known.isOutdated(outputs(shuffleId)))
                        ? new CompactionTracker(
                            CompactionGroup.plan(mode, List.copyOf(outputs(shuffleId)), tasks))
                        : known));
    Optional<CompactionGroup> group = job.claim(taskId);
    if (group.isPresent()) {
      return completedFuture(group.get().toMessage());
    }
    return job.end().isDone()
        ? completedFuture(
            job.usable(outputs(shuffleId)).stream().map(CompactedObject::toMessage).toList())
        : ListEndpoint.again(job.end());
  }

  /**
   * A stage attempt reports only a few lost maps before it ends, and Spark allows four attempts. So
   * its first report has all of the shuffle's objects listed, and the missing ones dropped.
   */
  private CompletableFuture<Object> audit(
      int generationId, int shuffleId, int maps, Object stageAttempt) {
    Audit audit =
        Objects.requireNonNull(
            audits.compute(
                generationId,
                (id, latest) ->
                    latest != null && latest.stageAttempt.equals(stageAttempt)
                        ? latest
                        : new Audit(
                            stageAttempt, calls.change(() -> dropMissing(id, shuffleId, maps)))));
    return ListEndpoint.held(audit.end, done -> true);
  }

  private boolean dropMissing(int generationId, int shuffleId, int maps) throws IOException {
    // Before the listing, which could miss an output that is registered later.
    Map<Integer, MapStatus> statuses = MapOutputs.of(tracker, shuffleId);
    Map<String, Long> lengths = new HashMap<>();
    List<LocatedFileStatus> blocks = new ArrayList<>();
    for (Path folder : keys.folders(generationId, maps)) {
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
              != lengths.getOrDefault(keys.map(generationId, output.attempt()).getName(), 0L)) {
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
