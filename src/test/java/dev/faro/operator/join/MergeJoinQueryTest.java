package dev.faro.operator.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.operator.sort.GroupingSortSuite;
import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.faro.FaroProjectExec;
import org.apache.spark.sql.faro.FaroSortExec;
import org.apache.spark.sql.faro.FaroSortMergeJoinExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("operator")
class MergeJoinQueryTest extends GroupingSortSuite {
  /** Spark's radix sort would move rows that tie on a null key. */
  private static final Map<String, String> SHUFFLED =
      Map.of(
          "spark.sql.autoBroadcastJoinThreshold", "-1",
          "spark.sql.sort.enableRadixSort", "false");

  private static final String FEW =
      "(SELECT user, time, id AS other, tags AS more FROM events WHERE id % 29 = 0 AND id % 211 < 150)";

  @ParameterizedTest
  @CsvSource({
    "INNER, a.user = b.user, false",
    "LEFT, a.user = b.user AND a.time = b.time, true",
    "RIGHT, a.time = b.time AND a.user = b.user, false",
    "FULL, a.user = b.user AND a.time = b.time, true",
    "FULL, a.id = b.other, false",
    "SEMI, a.user = b.user, false",
    "ANTI, a.time = b.time AND a.user = b.user, true"
  })
  void givesSparksRowsInSparksOrder(String kind, String keys, boolean spill) {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT * FROM events a %s JOIN %s b ON %s".formatted(kind, FEW, keys),
            spill,
            SHUFFLED);

    assertThat(PlanMetrics.sum(query, FaroSortMergeJoinExec.class, "numOutputRows"))
        .isGreaterThan(100);
    assertThat(PlanMetrics.nodes(query, SortMergeJoinExec.class)).hasSize(1);
  }

  @Test
  void anExistenceJoinMarksTheRowsWithAMatch() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT * FROM events a WHERE id < 9 OR EXISTS (SELECT 1 FROM %s b WHERE a.user = b.user)"
                .formatted(FEW),
            false,
            SHUFFLED);

    assertThat(PlanMetrics.sum(query, FaroSortMergeJoinExec.class, "numOutputRows"))
        .isEqualTo(EVENTS);
  }

  @Test
  void theRowsOfAFrequentKeySpillAndAreReadForEachMatch() {
    Dataset<Row> query =
        assertInSparksOrder(
            """
            SELECT a.id, b.id, hash(b.text), b.device, b.tags FROM (SELECT id, id % 2 AS k FROM events WHERE id < 5) a
            LEFT JOIN (SELECT id, id % 2 AS k, repeat(rare, 200) AS text, device, tags FROM events) b USING (k)""",
            false, SHUFFLED);

    assertThat(PlanMetrics.sum(query, FaroSortMergeJoinExec.class, "numOutputRows"))
        .isEqualTo(5 * EVENTS / 2);
    assertThat(PlanMetrics.sum(query, FaroSortMergeJoinExec.class, "spillSize")).isPositive();
    assertThat(PlanMetrics.sum(query, FaroSortMergeJoinExec.class, "peakMemory"))
        .isLessThan(8 << 20);
  }

  @Test
  void anUpsertStaysInColumnsUntilItsLastOperator() {
    Dataset<Row> query =
        assertInSparksOrder(
            """
            SELECT rare, coalesce(b.url, a.url), a.user, a.device, a.tags, a.real FROM events a
            FULL JOIN (SELECT string(id * 9) AS rare, url FROM events WHERE id < 2000) b USING (rare)""",
            false,
            SHUFFLED);

    assertThat(PlanMetrics.nodes(query, FaroProjectExec.class))
        .singleElement()
        .satisfies(node -> assertThat(node.child()).isInstanceOf(FaroSortMergeJoinExec.class));
  }

  @Test
  void aProjectionTellsTheTwoZerosApart() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT *, 0.0D, -0.0D FROM events a JOIN %s b USING (user)".formatted(FEW),
            false,
            SHUFFLED);

    assertThat(PlanMetrics.nodes(query, FaroProjectExec.class)).isNotEmpty();
    assertThat(query.first().toString()).endsWith(",0.0,-0.0]");
  }

  @Test
  void aDeepExpressionStaysWithSpark() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT *, a.real%s FROM events a JOIN %s b USING (user)"
                .formatted(" + 1.5D".repeat(70), FEW),
            false,
            SHUFFLED);

    assertThat(explain(query)).contains("FaroProject because an expression nests over 64 levels");
  }

  @Test
  void aJoinThatSparksJoinReadsStaysWithSpark() {
    Dataset<Row> query =
        assertInSparksOrder(
            """
            SELECT * FROM (SELECT a.rare, a.id, b.url FROM events a LEFT JOIN events b USING (rare)) l
            JOIN (SELECT rare, time FROM events WHERE length(rare) = 2 AND ascii(rare) < 51) r ON l.rare = r.rare AND l.id > r.time""",
            false,
            SHUFFLED);

    assertThat(explain(query)).contains("FaroSortMergeJoin because one of Spark's joins reads it");
    assertThat(explain(query)).contains("FaroSortMergeJoin because the join has a condition");
  }

  @ParameterizedTest
  @CsvSource({"'', 0", "DISTRIBUTE BY other, 1"})
  void fewColumnsAreJoinedAsColumnsOnlyForAnExchange(String consumer, int joins) {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT a.id, b.other FROM events a JOIN %s b USING (user) %s".formatted(FEW, consumer),
            false,
            SHUFFLED);

    assertThat(PlanMetrics.nodes(query, FaroSortMergeJoinExec.class)).hasSize(joins);
  }

  @ParameterizedTest
  @CsvSource({
    "%s, 1",
    "SELECT * FROM (SELECT DISTINCT string(id) AS z FROM events) FULL JOIN (%s) ON z = user, 2"
  })
  void aLimitThatNullKeysMeetNeverReadsTheOtherSide(String outer, int joins) {
    Map<String, String> settings = new HashMap<>(SHUFFLED);
    settings.put("spark.sql.ansi.enabled", "true");
    settings.put("spark.sql.adaptive.enabled", "false");
    Dataset<Row> query =
        assertInSparksOrder(
            outer.formatted(
                    """
            SELECT * FROM events LEFT JOIN (
              SELECT user, time, late, 10 DIV id FROM (SELECT * FROM events DISTRIBUTE BY user)) USING (user)""")
                + " LIMIT 1",
            false,
            settings);

    assertThat(PlanMetrics.nodes(query, FaroSortMergeJoinExec.class)).hasSize(joins);
  }

  @Test
  void aProjectionHasItsSessionsSettingsInTheTasksOfAnRdd() {
    Map<String, String> settings = new HashMap<>(SHUFFLED);
    settings.put("spark.sql.legacy.castComplexTypesToString.enabled", "true");
    settings.put("spark.sql.adaptive.enabled", "false");
    Dataset<Row> query =
        spark
            .session(settings)
            .sql(
                """
                SELECT string(array(a.id, b.time)) AS text, a.url, b.url, b.late FROM events a JOIN events b USING (rare)
                WHERE a.id = 3 SORT BY text""");

    assertThat(query.javaRDD().map(row -> row.getString(0)).collect()).contains("[3,]");
    assertThat(PlanMetrics.nodes(query, FaroProjectExec.class)).isNotEmpty();
  }

  @Test
  void aqeStillSplitsASkewedPartition() {
    String sql = "SELECT * FROM events a LEFT JOIN %s b ON a.late = b.other".formatted(FEW);
    Map<String, String> settings = new HashMap<>(SHUFFLED);
    settings.put("spark.sql.shuffle.partitions", "20");
    settings.put("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1k");
    settings.put("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "1k");
    settings.put("spark.sql.adaptive.skewJoin.skewedPartitionFactor", "2");
    String fromSeveralMaps =
        sql.replace("events a", "(SELECT * FROM events UNION ALL SELECT * FROM events) a");
    Dataset<Row> query = spark.session(settings).sql(fromSeveralMaps);

    assertThat(Rows.inOrder(query).stream().sorted())
        .containsExactlyElementsOf(
            Rows.inOrder(spark.stockSession().sql(fromSeveralMaps)).stream().sorted().toList());
    assertThat(PlanMetrics.nodes(query, FaroSortMergeJoinExec.class))
        .singleElement()
        .satisfies(join -> assertThat(join.nodeName()).isEqualTo("FaroSortMergeJoin(skew=true)"));
  }

  @ParameterizedTest
  @CsvSource({
    "spark.faro.columnJoin.enabled, a.user = b.user",
    "spark.faro.columnProject.enabled, a.user <=> b.user"
  })
  void sparksJoinStaysIfTurnedOffOrIfAKeyIsComputed(String off, String keys) {
    Map<String, String> settings = new HashMap<>(SHUFFLED);
    settings.put(off, "false");
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT * FROM events a JOIN %s b ON %s".formatted(FEW, keys), false, settings);

    assertThat(PlanMetrics.nodes(query, FaroSortMergeJoinExec.class)).isEmpty();
    assertThat(PlanMetrics.nodes(query, FaroProjectExec.class)).isEmpty();
    assertThat(PlanMetrics.nodes(query, FaroSortExec.class)).hasSize(2);
  }
}
