package dev.faro.sql.runtimefilter;

import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanWalk;
import dev.faro.sql.safety.AdaptiveJoins;
import dev.faro.sql.safety.SkippedErrors;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.RDDScanExec;
import org.apache.spark.sql.execution.RowDataSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCRelation;

/** Finds the reasons why a runtime filter could change a query's answer, errors or side effects. */
final class FilterSafety {
  /** These classes are not on every Spark's class path. */
  private static final Set<String> OTHER_READ_ONLY_LEAVES =
      Set.of(
          "org.apache.spark.sql.execution.OneRowRelationExec",
          "org.apache.spark.sql.hive.execution.HiveTableScanExec");

  private FilterSafety() {}

  /**
   * Returns why no join of the query may have a filter, which alters the size and timing of stages.
   */
  static Optional<String> whyUnsafeIn(SparkPlan query) {
    return PlanWalk.EVERYTHING
        .nodes(query)
        .flatMap(node -> whyUnsafeNear(node).stream())
        .findFirst();
  }

  /**
   * A sort-merge join stops reading one side where the other ends, so fewer rows may be evaluated.
   */
  static boolean isDeterministic(SparkPlan join) {
    return PlanWalk.STAGES
        .nodes(join)
        .allMatch(node -> node.expressions().forall(Expression::deterministic));
  }

  /**
   * Whether the exchange's stage may be skipped, as AQE does with a waiting stage if the other side
   * is empty. An RDD may have to run even then, as a streaming batch does to commit its state.
   */
  static boolean onlyReads(SparkPlan exchange) {
    return PlanWalk.EVERYTHING
        .nodes(exchange)
        .filter(node -> node.children().isEmpty())
        .allMatch(FilterSafety::isReadOnlyLeaf);
  }

  private static Optional<String> whyUnsafeNear(SparkPlan node) {
    // AQE drops the operators around an empty stage, with whatever they have observed.
    return OperatorList.OBSERVERS.has(node)
        ? Optional.of("the query observes metrics, which must count every row")
        : AdaptiveJoins.whyReplanningCouldFail(node)
            .or(() -> SkippedErrors.whySmallerInputCouldFail(node));
  }

  private static boolean isReadOnlyLeaf(SparkPlan leaf) {
    return OperatorList.READ_ONLY_SCANS.has(leaf)
        || PlanWalk.standsForPlan(leaf)
        || (leaf instanceof RDDScanExec scan && (scan.rdd().isCheckpointed() || isOneRow(scan)))
        || (leaf instanceof RowDataSourceScanExec source
            && source.relation() instanceof JDBCRelation)
        || OTHER_READ_ONLY_LEAVES.contains(leaf.getClass().getName());
  }

  private static boolean isOneRow(RDDScanExec scan) {
    return scan.name().equals("OneRowRelation");
  }
}
