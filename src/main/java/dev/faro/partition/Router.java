package dev.faro.partition;

import dev.faro.column.Table;
import org.apache.spark.sql.catalyst.InternalRow;

/** Assigns a shuffle partition to each row of one map task, in input order. */
public sealed interface Router {
  /** A router that takes one row at a time, in order to evaluate Spark's expressions on it. */
  @FunctionalInterface
  non-sealed interface ByRow extends Router {
    int partitionOf(InternalRow row);
  }

  /** A router that works on rows that have already been copied into Faro's columns. */
  @FunctionalInterface
  non-sealed interface ByColumns extends Router {
    /** Sets {@code partitions[row]} for the table's rows from {@code from} on. */
    void assign(Table table, int from, int[] partitions);
  }
}
