package dev.faro.delivery;

import org.apache.spark.TaskContext;

/** One task's view of one shuffle. */
public record DeliveryContext(
    int shuffleId,
    DeliverySpec spec,
    CommitProtocol commits,
    ExecutorCounters counters,
    TaskContext task) {
  public Triage newTriage() {
    return new Triage(shuffleId, spec.backend(), task);
  }
}
