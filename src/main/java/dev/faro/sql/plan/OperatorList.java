package dev.faro.sql.plan;

import java.util.Set;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.faro.FaroAggregateExec;
import org.apache.spark.sql.faro.FaroCombineExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.faro.FaroJoinKeysExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.faro.FaroOpaqueExchangeExec;
import org.apache.spark.sql.faro.FaroProjectExec;
import org.apache.spark.sql.faro.FaroRowsExec;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.apache.spark.sql.faro.FaroSortAggregateExec;
import org.apache.spark.sql.faro.FaroSortExec;
import org.apache.spark.sql.faro.FaroSortMergeJoinExec;

/**
 * Groups {@code SparkPlan} classes by the properties that Faro's rules check before they change a
 * plan, such as passing rows through unchanged. Only these exact classes count, since a subclass or
 * a sibling may do something else: {@code MergingSessionsExec} is an aggregate that changes its
 * keys.
 */
public enum OperatorList {
  /** They give their input's rows unchanged, or those that meet a condition on the row alone. */
  ROW_PRESERVING(
      AQEShuffleReadExec.class,
      ColumnarToRowExec.class,
      FaroCombineExec.class,
      FaroJoinFilterExec.class,
      FaroJoinKeysExec.class,
      FaroMergeMapsExec.class,
      FaroRowsExec.class,
      FaroSelectExec.class,
      FaroSortExec.class,
      FilterExec.class,
      InputAdapter.class,
      ShuffleQueryStageExec.class,
      SortExec.class,
      WholeStageCodegenExec.class),

  /** They move rows unchanged. */
  SHUFFLES(FaroExchangeExec.class, FaroOpaqueExchangeExec.class, ShuffleExchangeExec.class),

  /** It computes each output row from one input row. */
  PROJECTIONS(FaroProjectExec.class, ProjectExec.class),

  /** Each output row has the keys of one group, and depends on that group's rows alone. */
  AGGREGATES(
      FaroAggregateExec.class,
      HashAggregateExec.class,
      FaroSortAggregateExec.class,
      ObjectHashAggregateExec.class,
      SortAggregateExec.class),

  /** What a row of a preserved side gives depends on no other row of that side. */
  JOINS(
      BroadcastHashJoinExec.class,
      BroadcastNestedLoopJoinExec.class,
      CartesianProductExec.class,
      FaroSortMergeJoinExec.class,
      ShuffledHashJoinExec.class,
      SortMergeJoinExec.class),

  /** It matches rows by equal keys, it can spill, and AQE runs its sides as separate jobs. */
  SHUFFLED_JOINS(SortMergeJoinExec.class),

  /**
   * Like those of the lists above, their output is about as large as Spark derives from their
   * input.
   */
  OTHERWISE_ESTIMATED(BroadcastExchangeExec.class, ExpandExec.class, WindowExec.class),

  /** These scans only read, so nothing is lost if AQE drops their stage before it has started. */
  READ_ONLY_SCANS(
      BatchScanExec.class, FileSourceScanExec.class, LocalTableScanExec.class, RangeExec.class),

  /** It reports the rows that it sees, so a query that has it gets no runtime filter. */
  OBSERVERS(CollectMetricsExec.class),

  /**
   * Like the operators from {@link #ROW_PRESERVING} to {@link #JOINS}, they give the same rows
   * whenever they get the same input, in any order.
   */
  OTHERWISE_REPEATABLE(
      BatchScanExec.class,
      BroadcastExchangeExec.class,
      BroadcastQueryStageExec.class,
      ExpandExec.class,
      FileSourceScanExec.class,
      GenerateExec.class,
      LocalTableScanExec.class,
      RangeExec.class,
      ReusedExchangeExec.class,
      UnionExec.class),

  /**
   * They read a partition to its end, and do not depend on the task that runs it, as a state store
   * or a barrier does. So one task may run several partitions in turn.
   */
  TASK_INDEPENDENT(
      BroadcastHashJoinExec.class,
      BroadcastNestedLoopJoinExec.class,
      ExpandExec.class,
      FileSourceScanExec.class,
      FilterExec.class,
      GenerateExec.class,
      HashAggregateExec.class,
      ObjectHashAggregateExec.class,
      ProjectExec.class,
      SortAggregateExec.class,
      SortExec.class,
      UnionExec.class),

  /** Its output is its input's columns, less some columns or some rows. */
  SELECTIONS(FileSourceScanExec.class, FilterExec.class, ProjectExec.class),

  /** It keeps no order, and its buffers are plain columns that its own expressions merge. */
  HASH_AGGREGATES(HashAggregateExec.class),

  /** It keeps no order, and its functions may hold objects, which cross an exchange as bytes. */
  OBJECT_AGGREGATES(ObjectHashAggregateExec.class),

  /** It merges the neighboring rows of its sorted input, and keeps their order. */
  SORT_AGGREGATES(SortAggregateExec.class),

  /** It keeps the first rows of each group of its sorted input, and computes nothing. */
  GROUP_LIMITS(WindowGroupLimitExec.class),

  /** It orders a partition, and does nothing else. */
  SORTS(SortExec.class);

  @SuppressWarnings("ImmutableEnumChecker") // The set is unmodifiable.
  private final Set<Class<?>> classes;

  OperatorList(Class<?>... classes) {
    this.classes = Set.of(classes);
  }

  public boolean has(SparkPlan node) {
    return has(node.getClass());
  }

  public boolean has(Class<?> operator) {
    return classes.contains(operator);
  }
}
