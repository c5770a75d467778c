package dev.faro.sql.runtimefilter;

import org.apache.spark.broadcast.Broadcast;

/**
 * The result of collecting keys for a runtime filter: a Bloom filter, or the reason why there is
 * none.
 */
sealed interface FilterOutcome {
  /** The keys are in a Bloom filter, which has been broadcast. */
  record Ready(Broadcast<long[]> words, long bytes) implements FilterOutcome {}

  record Missing(NoFilterReason why) implements FilterOutcome {}
}
