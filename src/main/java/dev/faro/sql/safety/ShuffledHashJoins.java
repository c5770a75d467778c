package dev.faro.sql.safety;

import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Recognizes shuffled hash joins. Their build side cannot spill, so no rewrite may lead AQE to give
 * one task more of it.
 */
public final class ShuffledHashJoins {
  private ShuffledHashJoins() {}

  /** Under two settings, AQE may turn a sort-merge join into one once it knows the sizes. */
  public static boolean isOrMayBecomeOne(SparkPlan node) {
    SQLConf session = SQLConf.get();
    return node instanceof ShuffledHashJoinExec
        || (node instanceof SortMergeJoinExec
            && (!session.preferSortMergeJoin()
                || (Long)
                        session.getConf(
                            SQLConf.ADAPTIVE_MAX_SHUFFLE_HASH_JOIN_LOCAL_MAP_THRESHOLD())
                    > 0));
  }
}
