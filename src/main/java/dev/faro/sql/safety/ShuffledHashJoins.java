package dev.faro.sql.safety;

import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Recognizes shuffled hash joins, whose build side cannot spill. AQE coalesces and splits
 * partitions by the sizes of both sides, so a rewrite that changes either could give one task a
 * larger build side.
 */
public final class ShuffledHashJoins {
  /** The reason that a rule gives for declining near such a join. */
  public static final String REASON =
      "a shuffled hash join, which cannot spill, could get a larger build side";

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
