package dev.faro.sql.safety;

import dev.faro.partition.Routings;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanWalk;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * Tells whether a plan gives the same rows each time that it runs. Spark recomputes a stage whose
 * map output is lost, so a rewrite may rely on a stage's rows only if they cannot change.
 */
public final class DeterministicOutput {
  private static final List<OperatorList> OPERATORS =
      List.of(
          OperatorList.ROW_PRESERVING,
          OperatorList.SHUFFLES,
          OperatorList.PROJECTIONS,
          OperatorList.AGGREGATES,
          OperatorList.JOINS,
          OperatorList.OTHERWISE_REPEATABLE);

  /** The order of their output depends on the order of fetches, or on when they spill. */
  private static final List<OperatorList> REORDERING =
      List.of(OperatorList.SHUFFLES, OperatorList.AGGREGATES);

  /**
   * These scans list their files once, when they are planned. Others may read a changing database.
   */
  private static final Set<String> SCANS =
      Set.of(
          "org.apache.iceberg.spark.source.SparkBatchQueryScan",
          "org.apache.iceberg.spark.source.SparkCopyOnWriteScan",
          "org.apache.spark.sql.execution.datasources.v2.csv.CSVScan",
          "org.apache.spark.sql.execution.datasources.v2.json.JsonScan",
          "org.apache.spark.sql.execution.datasources.v2.orc.OrcScan",
          "org.apache.spark.sql.execution.datasources.v2.parquet.ParquetScan",
          "org.apache.spark.sql.execution.datasources.v2.text.TextScan",
          "org.apache.spark.sql.v2.avro.AvroScan");

  private DeterministicOutput() {}

  /** Whether every run of the plan gives the same rows, in any order. */
  public static boolean hasSameRows(SparkPlan plan) {
    return PlanWalk.STAGES.nodes(plan).allMatch(DeterministicOutput::isRepeatable);
  }

  /** Whether every attempt of a task gets the same rows from the plan, in the same order. */
  public static boolean hasSameOrder(SparkPlan plan) {
    // A broadcast is computed only once, so all attempts see the same one.
    Predicate<SparkPlan> runsAgain = node -> !(node instanceof BroadcastExchangeExec);
    return PlanWalk.STAGES
        .nodes(plan, runsAgain)
        .filter(runsAgain)
        .allMatch(
            node ->
                isRepeatable(node)
                    && !(node instanceof SortExec)
                    && REORDERING.stream().noneMatch(list -> list.has(node)));
  }

  private static boolean isRepeatable(SparkPlan node) {
    if (OPERATORS.stream().noneMatch(list -> list.has(node))
        || !BuiltInCode.hasPlainExpressions(node)) {
      return false;
    } else if (node instanceof ShuffleExchangeExec) {
      return !Routings.isPositional(node.outputPartitioning());
    } else if (node instanceof FileSourceScanExec scan) {
      return BuiltInCode.hasKnownFormat(scan) && readsEveryFile(scan.relation().options());
    } else if (node instanceof BatchScanExec batch) {
      return SCANS.contains(batch.scan().getClass().getName())
          && (!(batch.table() instanceof FileTable files)
              || readsEveryFile(Scala.map(files.properties())));
    } else if (node instanceof BaseAggregateExec aggregate) {
      return Scala.list(aggregate.groupingExpressions()).stream()
              .noneMatch(
                  key ->
                      ((Expression) key)
                          .dataType()
                          .existsRecursively(DeterministicOutput::isCollated))
          && Scala.list(aggregate.aggregateExpressions()).stream()
              .allMatch(
                  call -> OrderSensitivity.of(call.aggregateFunction()) != OrderSensitivity.RESULT);
    }
    return true;
  }

  /** A scan that ignores errors skips the rest of a file even after a transient error. */
  private static boolean readsEveryFile(scala.collection.immutable.Map<String, String> options) {
    FileSourceOptions files = new FileSourceOptions(options);
    return !files.ignoreCorruptFiles() && !files.ignoreMissingFiles();
  }

  /** The key of a group of collated strings is spelled as in whichever row came first. */
  private static boolean isCollated(DataType type) {
    return type instanceof StringType && !type.equals(DataTypes.StringType);
  }
}
