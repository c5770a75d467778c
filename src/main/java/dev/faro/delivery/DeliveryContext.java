package dev.faro.delivery;

import dev.faro.frame.SealKey;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** One task's view of one shuffle. */
public record DeliveryContext(
    int shuffleId,
    DeliverySpec spec,
    CommitProtocol commits,
    @Nullable SealKey key,
    ExecutorCounters counters,
    TaskContext task) {
  public FailureClassifier newTriage() {
    return new FailureClassifier(shuffleId, spec.backend(), task);
  }
}
