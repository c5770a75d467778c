package dev.faro.sql.topk;

import dev.faro.config.Setting;
import dev.faro.operator.sort.Sort;
import dev.faro.operator.topk.RankLimit;
import dev.faro.sql.partialaggregate.SortBypass;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.MapStage;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.sort.SortPlans;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.Final$;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroTopKExec;

/**
 * Replaces a {@code WindowGroupLimit} and its sort by {@code FaroTopK}. Spark plans that pair on
 * both sides of an exchange for a bound on {@code row_number}, {@code rank} or {@code dense_rank}.
 */
public final class ReplaceGroupLimits {
  private static final Map<Class<?>, RankLimit.Ranking> RANKINGS =
      Map.of(
          RowNumber.class, RankLimit.Ranking.ROW_NUMBER,
          Rank.class, RankLimit.Ranking.RANK,
          DenseRank.class, RankLimit.Ranking.DENSE_RANK);

  private ReplaceGroupLimits() {}

  public static SparkPlan replace(SparkPlan node, Setting.Source settings) {
    if (node instanceof FaroExchangeExec exchange
        && MapStage.lastOperator(exchange) instanceof WindowGroupLimitExec partial
        && !isFinal(partial)
        && fits(partial, exchange)) {
      SortBypass bypass = SortBypass.below(exchange, inputOf(partial), settings);
      return MapStage.withLastOperator(exchange, topK(partial, bypass));
    }
    return node instanceof WindowGroupLimitExec limit && isFinal(limit) && fits(limit, limit)
        ? topK(limit, SortBypass.NEVER)
        : node;
  }

  private static boolean isFinal(WindowGroupLimitExec limit) {
    return limit.mode() instanceof Final$;
  }

  private static boolean fits(WindowGroupLimitExec limit, SparkPlan reportedAt) {
    return OperatorList.GROUP_LIMITS.has(limit)
        && SortPlans.requireOwnSort(
                Declines.of(Rewrite.TOP_K, reportedAt),
                limit,
                limit.partitionSpec().size(),
                !isFinal(limit))
            .unless(
                () -> RANKINGS.containsKey(limit.rankLikeFunction().getClass()),
                "the function is not row_number, rank or dense_rank")
            .unless(
                () -> keyCount(limit) <= Sort.MAX_FILTERED_KEYS,
                "the window has more than " + Sort.MAX_FILTERED_KEYS + " keys")
            .isAccepted();
  }

  private static SparkPlan topK(WindowGroupLimitExec node, SortBypass bypass) {
    RankLimit limit =
        new RankLimit(
            Objects.requireNonNull(RANKINGS.get(node.rankLikeFunction().getClass())),
            node.limit(),
            node.partitionSpec().size(),
            keyCount(node));
    SparkPlan topK =
        new FaroTopKExec(
            node.partitionSpec(),
            node.orderSpec(),
            node.rankLikeFunction(),
            node.limit(),
            node.mode(),
            inputOf(node),
            new TopKExecution(limit, bypass));
    topK.copyTagsFrom(node);
    return topK;
  }

  private static int keyCount(WindowGroupLimitExec limit) {
    return limit.partitionSpec().size() + limit.orderSpec().size();
  }

  private static SparkPlan inputOf(WindowGroupLimitExec limit) {
    return limit.child().children().head();
  }
}
