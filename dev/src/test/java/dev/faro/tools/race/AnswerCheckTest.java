package dev.faro.tools.race;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.RowDigest;
import dev.faro.tools.ToolException;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class AnswerCheckTest {
  private static final StructType SCHEMA =
      StructType.fromDDL("a int, b int, total double, rates map<int, int>");

  @Test
  void ignoresTheOrderOfRowsAndOfMapEntries() {
    RowDigest other = row(2, 2, 2.0);
    assertThat(check(List.of(withMap(1, 10, 2, 20), other), List.of(other, withMap(2, 20, 1, 10))))
        .contains("equal: 2 rows");
  }

  @Test
  void noticesChangedMovedLostAndRepeatedValues() {
    RowDigest one = row(1, 1, 1.0);
    RowDigest two = row(2, 2, 1.0);
    assertFails(List.of(one), List.of(two), "differ (");
    assertFails(List.of(one, two), List.of(one), "differ (");
    assertFails(List.of(one, one), List.of(two, two), "differ (");
    assertFails(List.of(row(1, null, 1.0)), List.of(row(null, 1, 1.0)), "differ (");
    assertFails(List.of(withMap(1, 10, 2, 20)), List.of(withMap(1, 20, 2, 10)), "differ (");
  }

  @Test
  void toleratesRoundingAndSaysSo() {
    assertThat(check(List.of(row(1, 1, 0.1 + 0.2)), List.of(row(1, 1, 0.3))))
        .contains("not bit for bit");
  }

  @Test
  void toleratesNothingElseInFloats() {
    assertFails(List.of(row(1, 1, 1.0)), List.of(row(1, 1, 1.000001)), "apart");
    assertFails(List.of(row(1, 1, 1.0)), List.of(row(1, 1, Double.POSITIVE_INFINITY)), "apart");
    assertFails(
        List.of(row(1, 1, 1.0), row(2, 2, 2.0)), List.of(row(1, 1, 2.0), row(2, 2, 1.0)), "apart");
  }

  @Test
  void doesNotVouchForFloatsThatItCannotCollect() {
    int rows = AnswerCheck.MAX_COLLECTED_ROWS + 1;
    assertFails(
        Collections.nCopies(rows, row(1, 1, 0.1 + 0.2)),
        Collections.nCopies(rows, row(1, 1, 0.3)),
        "too many");
  }

  @Test
  void letsALimitKeepOtherRowsOnlyIfTheyTie() {
    RowDigest first = row(1, 1, 1.0);
    RowDigest kept = row(2, 1, 1.0);
    RowDigest tied = row(2, 2, 1.0);
    Ranking ranking = new Ranking(List.of(List.of(first), List.of(kept, tied)));
    List<RowDigest> expected = List.of(first, kept);
    assertThat(checkWithTies(expected, expected, ranking)).contains("equal: 2 rows");
    assertThat(checkWithTies(expected, List.of(first, tied), ranking)).contains("ORDER BY ties");
    for (var wrong : List.of(List.of(first), List.of(kept, tied), List.of(first, row(3, 1, 1.0)))) {
      assertThatThrownBy(() -> checkWithTies(expected, wrong, ranking))
          .hasMessageContaining("differ (");
    }
  }

  private static void assertFails(List<RowDigest> left, List<RowDigest> right, String message) {
    assertThatThrownBy(() -> check(left, right))
        .isInstanceOf(ToolException.class)
        .hasMessageContaining(message);
  }

  private static String check(List<RowDigest> left, List<RowDigest> right) {
    return AnswerCheck.requireSame(side(left), side(right));
  }

  private static String checkWithTies(
      List<RowDigest> left, List<RowDigest> right, Ranking ranking) {
    return AnswerCheck.requireSameUpToTies(side(left), side(right), () -> ranking);
  }

  private static AnswerCheck.Side side(List<RowDigest> rows) {
    return AnswerCheck.Side.of("side", rows);
  }

  private static RowDigest row(Integer a, Integer b, double total) {
    return RowDigest.of(new GenericInternalRow(new Object[] {a, b, total, null}), SCHEMA);
  }

  private static RowDigest withMap(int key1, int value1, int key2, int value2) {
    var map =
        new ArrayBasedMapData(
            new GenericArrayData(new int[] {key1, key2}),
            new GenericArrayData(new int[] {value1, value2}));
    return RowDigest.of(new GenericInternalRow(new Object[] {1, 1, 1.0, map}), SCHEMA);
  }
}
