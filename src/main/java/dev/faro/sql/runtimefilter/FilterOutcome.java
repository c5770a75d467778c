package dev.faro.sql.runtimefilter;

import org.apache.spark.broadcast.Broadcast;

/** What has become of a join side's keys. */
sealed interface FilterOutcome {
  /** They are in a Bloom filter, which executors can fetch. */
  record Ready(Broadcast<long[]> words, long bytes) implements FilterOutcome {}

  record Missing(NoFilterReason why) implements FilterOutcome {}
}
