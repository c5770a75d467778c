package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.PlanWalk;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.LeftExistence$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Finds joins that could fail if AQE chose another join strategy or build side for them. AQE
 * chooses from the sizes of finished stages, so a rewrite must not change the size of a stage below
 * such a join, or the order in which those stages finish.
 */
public final class AdaptiveJoins {
  private AdaptiveJoins() {}

  /** Returns why another choice could fail where Spark's succeeds, if the node is such a join. */
  public static Optional<String> whyReplanningCouldFail(SparkPlan node) {
    if (ShuffledHashJoins.isOrMayBecomeOne(node)) {
      return Optional.of(ShuffledHashJoins.REASON);
    }
    if (!(node instanceof BaseJoinExec join) || !mayBeReplanned(node)) {
      return Optional.empty();
    }
    if (mayFailOnSomePairs(join)) {
      return Optional.of(
          "AQE could choose a join that evaluates a key or condition that can fail on other rows");
    }
    List<SparkPlan> inputs = operatorsThatAqeMayReplan(node);
    if (inputs.stream().anyMatch(AdaptiveJoins::mayFailOnUnmatchedRows)) {
      return Optional.of(
          "AQE could choose a join that computes a column that can fail on other rows");
    }
    if (inputs.stream().anyMatch(SkippedErrors::canFailOnSortedRows)) {
      return Optional.of(
          "AQE could choose joins that test a condition that can fail on other rows");
    }
    return SizeEstimates.mayUnderstateSideOf(join)
            || inputs.stream().anyMatch(SizeEstimates::mayUnderstate)
        ? Optional.of(
            "AQE could broadcast a side of a join that is far larger than Spark's estimate")
        : Optional.empty();
  }

  /** A leaf stage always runs as planned, and AQE knows its true size afterwards. */
  private static List<SparkPlan> operatorsThatAqeMayReplan(SparkPlan join) {
    return PlanWalk.STAGES.nodes(join, node -> !LeafStages.endsAt(node)).skip(1).toList();
  }

  /**
   * A broadcast join computes the columns of its streamed side only for rows that have a match.
   * They are computed for all rows if the join stays shuffled, or if that side is the broadcast
   * one.
   */
  private static boolean mayFailOnUnmatchedRows(SparkPlan node) {
    return ExpressionErrors.arePossibleIn(ComputedColumns.of(node));
  }

  /**
   * A hash join does not evaluate the keys that follow a null key. A semi or anti join stops at the
   * first match, and each join strategy tries the candidates in its own order. A Cartesian product
   * evaluates the common subexpressions of its condition for every pair, and a nested loop join
   * only where it needs them.
   */
  private static boolean mayFailOnSomePairs(BaseJoinExec join) {
    return (join.leftKeys().size() > 1
            && (ExpressionErrors.arePossibleIn(Scala.list(join.leftKeys()))
                || ExpressionErrors.arePossibleIn(Scala.list(join.rightKeys()))))
        || ((LeftExistence$.MODULE$.unapply(join.joinType()).isDefined()
                || join.leftKeys().isEmpty())
            && ExpressionErrors.arePossibleIn(Scala.list(join.condition().toList())));
  }

  /** AQE no longer changes a broadcast join once its broadcast has started. */
  private static boolean mayBeReplanned(SparkPlan join) {
    if (!SQLConf.get().adaptiveExecutionEnabled()) {
      return false;
    }
    for (SparkPlan side : Scala.list(join.children())) {
      if (side instanceof BroadcastQueryStageExec) {
        return false;
      } else if (side instanceof BroadcastExchangeLike) {
        return !LeafStages.endsAt(side);
      }
    }
    return mayBroadcastLater();
  }

  private static boolean mayBroadcastLater() {
    SQLConf session = SQLConf.get();
    Object threshold =
        session
            .getConf(SQLConf.ADAPTIVE_AUTO_BROADCASTJOIN_THRESHOLD())
            .getOrElse(session::autoBroadcastJoinThreshold);
    // AQE compares a side that is more than one finished stage with the non-adaptive threshold.
    return (Long) threshold >= 0 || session.autoBroadcastJoinThreshold() >= 0;
  }
}
