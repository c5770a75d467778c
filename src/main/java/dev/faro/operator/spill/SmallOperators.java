package dev.faro.operator.spill;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many small operators of a task may wait half read. Those keep their rows whatever
 * Spark grants, and a task that reads many partitions may leave one behind in each. Callers hold
 * the lock of the task's memory manager.
 */
final class SmallOperators {
  private static final int MAX_PER_TASK = 8;
  private static final Map<TaskContext, Deque<SpillingOperator>> WAITING =
      new ConcurrentHashMap<>();

  private SmallOperators() {}

  /** Adds an operator, and returns the task's oldest if there is now one too many. */
  static @Nullable SpillingOperator add(TaskContext task, SpillingOperator operator) {
    Deque<SpillingOperator> waiting = WAITING.computeIfAbsent(task, key -> new ArrayDeque<>());
    waiting.add(operator);
    return waiting.size() > MAX_PER_TASK ? waiting.remove() : null;
  }

  static void remove(TaskContext task, SpillingOperator operator) {
    WAITING.computeIfPresent(
        task, (key, waiting) -> waiting.remove(operator) && waiting.isEmpty() ? null : waiting);
  }
}
