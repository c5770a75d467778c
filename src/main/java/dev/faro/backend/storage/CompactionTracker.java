package dev.faro.backend.storage;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Tracks, on the driver, which task is compacting each group of a shuffle's small map objects, and
 * which groups are done.
 *
 * <p>The reduce stage's own tasks do the work before they read, since a separate job would have to
 * compete for cores with the tasks that wait for it. Each group is tried only once, since readers
 * can still use the original objects.
 */
final class CompactionTracker {
  /** A claim expires after this time. Spark detects a dead or frozen executor much sooner. */
  private static final Duration CLAIM_TIMEOUT = Duration.ofMinutes(10);

  private record Claim(CompactionGroup group, long sinceNanos) {}

  private final List<CompactionGroup> groups;
  private final Queue<CompactionGroup> unclaimed;
  private final Map<Long, Claim> byTask = new HashMap<>();
  private final List<CompactedObject> compacted = new ArrayList<>();
  private final CompletableFuture<Boolean> end = new CompletableFuture<>();

  CompactionTracker(List<CompactionGroup> groups) {
    this.groups = groups;
    this.unclaimed = new ArrayDeque<>(groups);
    endIfDone();
  }

  /** Assigns a group to this task, if one is left. */
  synchronized Optional<CompactionGroup> claim(long taskId) {
    byTask
        .values()
        .removeIf(claim -> System.nanoTime() - claim.sinceNanos > CLAIM_TIMEOUT.toNanos());
    Optional<CompactionGroup> group =
        byTask.containsKey(taskId) ? Optional.empty() : Optional.ofNullable(unclaimed.poll());
    group.ifPresent(next -> byTask.put(taskId, new Claim(next, System.nanoTime())));
    endIfDone();
    return group;
  }

  /** Ends a task's claim, if it has one. A length of 0 means that the task stored no object. */
  synchronized void finish(long taskId, long length) {
    Claim claim = byTask.remove(taskId);
    if (claim != null && length > 0) {
      compacted.add(new CompactedObject(claim.group, taskId, length));
    }
    endIfDone();
  }

  CompletableFuture<Boolean> end() {
    return end;
  }

  /** Returns the compacted objects whose inputs are all still registered as Spark's map outputs. */
  synchronized List<CompactedObject> usable(Set<MapObject> outputs) {
    return compacted.stream()
        .filter(object -> outputs.containsAll(object.group().inputs()))
        .toList();
  }

  /**
   * Whether every group, compacted or not, has an input that is no longer registered as a map
   * output.
   */
  boolean isOutdated(Set<MapObject> outputs) {
    return groups.stream().noneMatch(group -> outputs.containsAll(group.inputs()));
  }

  private void endIfDone() {
    if (unclaimed.isEmpty() && byTask.isEmpty()) {
      end.complete(true);
    }
  }
}
