package dev.faro.operator.spill;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many operators of a task may wait half read with memory that Spark does not know of.
 * Spark never asks those to spill, and a task that reads many partitions may leave one behind in
 * each. Callers hold the lock of the task's memory manager.
 */
final class UnreservedOperators {
  private static final int MAX_PER_TASK = 8;
  private static final Map<TaskContext, Deque<SpillingOperator>> WAITING =
      new ConcurrentHashMap<>();

  private UnreservedOperators() {}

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
