package dev.faro.delivery;

import dev.faro.frame.SealKey;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** Bundles what one task needs in order to write or read one shuffle. */
public record DeliveryContext(
    int shuffleId,
    DeliverySpec spec,
    CommitProtocol commits,
    @Nullable SealKey key,
    ExecutorCounters counters,
    TaskContext task) {
  public FailureClassifier newFailureClassifier() {
    return new FailureClassifier(shuffleId, spec.backend(), task);
  }
}
