package dev.faro.delivery;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import dev.faro.shim.NamedSource;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.FetchFailed;
import org.apache.spark.TaskContext;
import org.apache.spark.metrics.source.Source;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Counts the bytes, frames, waiting time and fetch failures of an executor's tasks for Spark's
 * metrics system.
 */
public final class ExecutorCounters {
  private final MetricRegistry registry = new MetricRegistry();
  private final Counter bytesWritten = registry.counter("bytesWritten");
  private final Counter framesWritten = registry.counter("framesWritten");
  private final Counter fetchFailures = registry.counter("fetchFailures");
  private final Counter backpressureNanos = registry.counter("backpressureNanos");
  private final Counter bytesInFlight = registry.counter("bytesInFlight");
  private final Map<Long, Set<Integer>> shufflesOfTask = new ConcurrentHashMap<>();

  public Source source() {
    return new NamedSource("faro.executor", registry);
  }

  public Counter backpressureNanos() {
    return backpressureNanos;
  }

  /**
   * Counts the bytes that tasks have written and that no remote shuffle service or pipelined
   * consumer has yet acknowledged.
   */
  public Counter bytesInFlight() {
    return bytesInFlight;
  }

  public void countFrame(int bytes) {
    framesWritten.inc();
    bytesWritten.inc(bytes);
  }

  /**
   * Counts one fetch failure if the task ends with one for this shuffle. Fetch failures cannot be
   * counted where they are thrown, because Spark's own block fetcher throws them too.
   */
  public void watch(TaskContext task, int shuffleId) {
    Set<Integer> shuffles = ConcurrentHashMap.newKeySet();
    shuffles.add(shuffleId);
    Set<Integer> watched = shufflesOfTask.putIfAbsent(task.taskAttemptId(), shuffles);
    if (watched != null) {
      watched.add(shuffleId);
    } else {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> countEnd(ended, shuffles));
    }
  }

  private void countEnd(TaskContext task, Set<Integer> shuffles) {
    shufflesOfTask.remove(task.taskAttemptId());
    if (task.fetchFailed().isDefined()
        && task.fetchFailed().get().toTaskFailedReason() instanceof FetchFailed failed
        && shuffles.contains(failed.shuffleId())) {
      fetchFailures.inc();
    }
  }
}
