package dev.faro.operator.topk;

import java.io.Serializable;
import java.util.function.IntPredicate;

/**
 * A bound on the rank of a row within its group, as in {@code WHERE row_number() OVER (...) <= 3}.
 *
 * @param groupKeys how many of the leading sort keys make up a group
 * @param allKeys the number of sort keys. Rows that are equal in all of them tie.
 */
public record RankLimit(Ranking ranking, int limit, int groupKeys, int allKeys)
    implements Serializable {
  /** Spark's three ranking functions. */
  public enum Ranking {
    ROW_NUMBER,
    RANK,
    DENSE_RANK
  }

  /**
   * Returns a test of whether a row is within the limit. It must be given, for each sorted row in
   * turn, how many leading keys equal those of the row before.
   */
  IntPredicate newFilter() {
    return new IntPredicate() {
      private long rows;
      private long rank;

      @Override
      public boolean test(int equalKeys) {
        if (equalKeys < groupKeys) {
          rows = 0;
          rank = 0;
        }
        rows++;
        if (rows == 1 || equalKeys < allKeys || ranking == Ranking.ROW_NUMBER) {
          rank = ranking == Ranking.DENSE_RANK ? rank + 1 : rows;
        }
        return rank <= limit;
      }
    };
  }
}
