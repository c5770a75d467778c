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
 * The driver's record of one shuffle's merge. The reduce stage's own tasks do the work before they
 * read: a job of its own would have to win its cores from the tasks that wait for it. Each group is
 * tried once, since its originals serve as well.
 */
final class CompactionTracker {
  /** Spark notices a dead or frozen executor long before this. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private record Claim(CompactionGroup group, long sinceNanos) {}

  private final List<CompactionGroup> groups;
  private final Queue<CompactionGroup> unclaimed;
  private final Map<Long, Claim> byTask = new HashMap<>();
  private final List<CompactedObject> merged = new ArrayList<>();
  private final CompletableFuture<Boolean> end = new CompletableFuture<>();

  CompactionTracker(List<CompactionGroup> groups) {
    this.groups = groups;
    this.unclaimed = new ArrayDeque<>(groups);
    endIfDone();
  }

  /** A group for this task to merge, if one is left. */
  synchronized Optional<CompactionGroup> claim(long taskId) {
    byTask.values().removeIf(claim -> System.nanoTime() - claim.sinceNanos > PATIENCE.toNanos());
    Optional<CompactionGroup> group =
        byTask.containsKey(taskId) ? Optional.empty() : Optional.ofNullable(unclaimed.poll());
    group.ifPresent(next -> byTask.put(taskId, new Claim(next, System.nanoTime())));
    endIfDone();
    return group;
  }

  /** Ends a task's claim, if it has one. A length of 0 means that it stored nothing. */
  synchronized void finish(long taskId, long length) {
    Claim claim = byTask.remove(taskId);
    if (claim != null && length > 0) {
      merged.add(new CompactedObject(claim.group, taskId, length));
    }
    endIfDone();
  }

  CompletableFuture<Boolean> end() {
    return end;
  }

  /** The objects whose every input is still the output that Spark holds. */
  synchronized List<CompactedObject> usable(Set<MapObject> outputs) {
    return merged.stream().filter(object -> outputs.containsAll(object.group().inputs())).toList();
  }

  /** Whether none of its groups, merged or not, is still Spark's output. */
  boolean isOutdated(Set<MapObject> outputs) {
    return groups.stream().noneMatch(group -> outputs.containsAll(group.inputs()));
  }

  private void endIfDone() {
    if (unclaimed.isEmpty() && byTask.isEmpty()) {
      end.complete(true);
    }
  }
}
