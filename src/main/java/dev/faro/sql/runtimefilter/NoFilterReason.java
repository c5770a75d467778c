package dev.faro.sql.runtimefilter;

import dev.faro.config.Settings;

/** The reasons why a stage runs without the runtime filter that was planned for it. */
enum NoFilterReason {
  TOO_MANY_KEYS(
      "the other side has too many keys",
      "The limit is " + Settings.JOIN_FILTER_MAX_KEYS.key() + "."),
  NO_MEMORY(
      "there was no memory for its keys",
      "The keys that are being collected share 6.25% of the heap of a driver or an executor."),
  RESULT_TOO_LARGE(
      "its keys do not fit a task's result",
      "They may take 12.5% of spark.driver.maxResultSize, or of spark.task.maxDirectResultSize after failures."),
  STAGE_TOO_LARGE(
      "its stage has too many filters",
      "The filters of one stage may take 3% of an executor's heap."),
  TIMED_OUT("its keys took too long", "The limit is " + Settings.JOIN_FILTER_MAX_WAIT.key() + "."),
  REPLANNED("AQE changed the join's plan", "The new plan has no exchange to take the keys from."),
  END_UNSEEN(
      "its stage could not see the query end",
      "The JVM does not report the locks of the query's thread, as for a virtual thread."),
  NOT_COLLECTED("its keys could not be collected", "An earlier line of the log says why.");

  final String reason;
  final String details;

  NoFilterReason(String reason, String details) {
    this.reason = reason;
    this.details = details;
  }
}
