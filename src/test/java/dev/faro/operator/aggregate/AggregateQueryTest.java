package dev.faro.operator.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.Directories;
import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Glutton;
import dev.faro.testing.faults.Query;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.faro.FaroAggregateExec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole queries, in a task that may hold 24 MB and whose spills are encrypted. */
@Tag("operator")
class AggregateQueryTest extends FaultSuite {
  private static final String ANSI = "spark.sql.ansi.enabled";
  private static final String NINES = "9".repeat(38) + "BD";

  /** Three maps, of which each has every key. A key's values are null in none, some or all. */
  private static final String VALUES =
      """
      (SELECT id % 40 AS k, if(id % 40 < 4 * (id div 100 + 1) OR id % 7 = 0, null, id - 150) AS v
       FROM range(0, 300, 1, 3))""";

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        Map.of(
            "spark.master", "local[1]",
            "spark.testing.memory", "40000000",
            "spark.testing.reservedMemory", "0",
            "spark.io.encryption.enabled", "true",
            "spark.sql.shuffle.partitions", "1"));
  }

  @AfterEach
  void requireNoSpillLeft() {
    assertThat(Directories.filesBelow(spark.directory().toFile()))
        .noneMatch(file -> file.getName().startsWith("temp_local"));
  }

  @ParameterizedTest
  @CsvSource({
    "spark.sql.codegen.wholeStage, true",
    "spark.sql.codegen.wholeStage, false",
    "spark.sql.codegen.factoryMode, NO_CODEGEN",
    "spark.faro.columnAggregate.maxGroups, 1"
  })
  void everyKindOfBufferIsMergedAsSparkDoes(String key, String value) {
    for (String functions :
        List.of(
            "count(*), count(v), sum(v), avg(v), try_sum(v), bit_and(v), bit_or(v), bit_xor(v), count(DISTINCT v)",
            "min(v > 0), max(tinyint(v % 99)), min(smallint(v)), max(int(v)), min(float(v) / 4), max(float(v)), sum(v / 8)",
            "max(date_from_unix_date(int(v))), min(timestamp_micros(v)), sum(make_ym_interval(int(v))), avg(make_dt_interval(int(v)))",
            "sum(cast(v AS DECIMAL(5, 1))), max(cast(v AS DECIMAL(18, 9))), sum(cast(v AS DECIMAL(18, 2))), avg(cast(v AS DECIMAL(20, 2)))",
            "sum(v * 9999999999999999BD), min(v * 123456789012345678901234567BD), int(sum(cast(v / 1e6 AS DECIMAL(28, 20))))")) {
      Dataset<Row> query =
          assertSparksRows(
              "SELECT k, %s FROM %s GROUP BY k".formatted(functions, VALUES),
              Map.of(key, value, "spark.faro.read.batchRows", "1"));

      assertThat(metric(query, "mergedRows")).as(functions).isPositive();
    }
  }

  @Test
  void keysDifferByEveryBitAndByBeingNull() {
    Dataset<Row> query =
        assertSparksRows(
            """
            SELECT array(null, '', 'a', 'a' || char(0), repeat('long', 999))[int(id % 5)] AS text,
              binary(array(null, '', 'a')[int(id % 3)]) AS bytes,
              array(null, 0BD, 18446744073709551616BD, -18446744073709551616BD)[int(id % 4)] AS wide,
              array(null, 0D, -0D, double('NaN'), -double('NaN'), 1D, 4294967296D)[int(id % 7)] AS real, count(*)
            FROM range(0, 840, 1, 2) GROUP BY ALL""",
            Map.of());

    assertThat(metric(query, "mergedRows")).isEqualTo(2 * 5 * 3 * 4 * 5);
  }

  /** Among so many, some 32-bit hashes are the same. */
  @ParameterizedTest
  @ValueSource(strings = {"xxhash64(id % 200000)", "conv(xxhash64(id % 110000), 10, 36)"})
  void keysWithTheSameHashStayApart(String key) {
    Dataset<Row> query =
        assertSparksRows(
            "SELECT count(*), sum(hash(k)) FROM (SELECT DISTINCT %s AS k FROM range(0, 400000, 1, 2))"
                .formatted(key),
            Map.of());

    assertThat(metric(query, "mergedRows")).isGreaterThanOrEqualTo(220_000);
    assertThat(metric(query, "spillSize")).isZero();
  }

  @Test
  void theLastOfSixtyFourFieldsMayBeNull() {
    String most = "SELECT k, %s FROM %s GROUP BY k";

    assertThat(metric(assertSparksRows(most.formatted(maxima(63), VALUES), Map.of()), "mergedRows"))
        .isEqualTo(120);
    assertLeftToSpark(most.formatted(maxima(64), VALUES), Map.of());
  }

  @Test
  void aSumThatOverflowsInItsMergeIsNullOrAnError() {
    String sum = "SELECT id % 2, ? FROM range(0, 4, 1, 2) GROUP BY 1";
    String wide = sum.replace("?", "sum(if(id % 2 = 0, " + NINES + ", id))");
    String wrapped = sum.replace("?", "sum(if(id % 2 = 0, 9223372036854775807, id))");

    for (String sql : List.of(wide, wrapped, wrapped.replace("sum(", "try_sum("))) {
      assertThat(metric(assertSparksRows(sql, Map.of(ANSI, "false")), "mergedRows")).isEqualTo(4);
    }
    for (String sql : List.of(wide, wrapped)) {
      assertThatThrownBy(spark.session(Map.of(ANSI, "true")).sql(sql)::collect)
          .hasMessageContaining("ARITHMETIC_OVERFLOW");
    }
  }

  /** Spark takes a wide decimal through a double, which rounds this one up. */
  @Test
  void aWideDecimalIsCastAsItIsFromSparksRows() {
    Dataset<Row> query =
        assertSparksRows(
            """
            SELECT int(w), try_cast(max(w) AS SMALLINT), int(sum(w / 3)), bigint(sum(w)) FROM
              (SELECT cast(id || '.999999999999999999' AS DECIMAL(38, 18)) w FROM range(0, 2, 1, 2))
            GROUP BY w""",
            Map.of(ANSI, "true"));
    assertThat(metric(query, "mergedRows")).isEqualTo(2);
  }

  @Test
  void anAverageIsCastAsSparkCastsItOutsideGeneratedCode() {
    Dataset<Row> query =
        assertSparksRows(
            """
            SELECT k, int(avg(d)) FROM
              (SELECT id div 10000 k, cast(if(id = 0, '100000000.99999', '100000001') AS DECIMAL(14, 5)) d FROM range(0, 10000, 1, 2))
            GROUP BY k""",
            Map.of(ANSI, "true", "spark.sql.codegen.wholeStage", "false"));
    assertThat(Rows.sorted(query)).containsExactly("(0, 100000001)");
    assertThat(metric(query, "mergedRows")).isEqualTo(2);
  }

  @Test
  void havingGuardsADivision() {
    Dataset<Row> query =
        assertSparksRows(
            "SELECT id % 3 AS k, sum(id) / sum(id % 3) FROM range(0, 60, 1, 2) GROUP BY k HAVING sum(id % 3) > 0",
            Map.of(ANSI, "true"));

    assertThat(metric(query, "numOutputRows")).isEqualTo(3);
  }

  @Test
  void groupsThatAreRefusedMemoryAreSpilled() {
    Dataset<Row> query =
        spark
            .session()
            .sql(
                """
            SELECT count(*), count_if(text = string(k % 8) AND n = if(k < 200000, 2, 1) AND total = n * k + (n - 1) * 400000)
            FROM (SELECT id % 400000 AS k, string(id % 8) AS text, sum(cast(id AS DECIMAL(18, 2))) AS total, count(*) AS n
              FROM range(0, 600000, 1, 2) GROUP BY 1, 2)""");

    assertThat(Rows.sorted(query)).containsExactly("(400000, 400000)");
    new Query(query).assertCarriedBy("local");

    assertThat(metric(query, "mergedRows")).isEqualTo(600_000);
    assertThat(metric(query, "spillSize")).isPositive();
    assertThat(metric(query, "numTasksFallBacked")).isOne();
    assertThat(metric(query, "peakMemory")).isLessThan(30_000_000);
  }

  @Test
  void groupsThatAreBeingReadGiveTheirMemoryUp() {
    SparkSession session = spark.session();
    Glutton.registerSqueeze(session);
    Dataset<Row> query =
        session.sql(
            "SELECT string(id % 50000) AS k, squeeze(min(id)), count(*) FROM range(0, 100000, 1, 2) GROUP BY k");

    List<Row> groups = query.collectAsList();

    assertThat(groups.stream().mapToLong(row -> row.getLong(1)).distinct().count())
        .isEqualTo(groups.size())
        .isEqualTo(50_000);
    assertThat(groups)
        .allMatch(row -> row.getString(0).equals("" + row.getLong(1)) && row.getLong(2) == 2);
    assertThat(metric(query, "spillSize")).isPositive();
    new Query(query).assertCarriedBy("local");
  }

  /** The group that squeezes is the first or the last, of few or of one more than fill a page. */
  @ParameterizedTest
  @CsvSource({"5000, 100", "4901, 100", "4744, 257"})
  void theLastGroupsGiveTheirMemoryUpToo(int first, int groups) {
    SparkSession session = spark.session();
    Glutton.registerSqueeze(session);
    Dataset<Row> query =
        session.sql(
            "SELECT squeeze(min(id)), rpad(id, 20000, 'x') AS k FROM range(%d, %d, 1, 2) GROUP BY k"
                .formatted(first, first + groups));

    assertThat(query.collectAsList())
        .hasSize(groups)
        .doesNotHaveDuplicates()
        .allMatch(
            row -> row.getString(1).equals(StringUtils.rightPad("" + row.getLong(0), 20000, 'x')));
    assertThat(metric(query, "mergedRows")).isEqualTo(groups);
  }

  @ParameterizedTest
  @ValueSource(strings = {"binary(repeat('a', 2000 + id div 9))", "repeat('a', 300000 + id div 9)"})
  void aFunctionThatChangesItsArgumentChangesNoKey(String key) {
    SparkSession session = spark.session();
    UDF1<byte[], Byte> increment = bytes -> ++bytes[0];
    session.udf().register("increment", increment, DataTypes.ByteType);
    Dataset<Row> query =
        session.sql(
            "SELECT increment(binary(x)), count(*) FROM (SELECT %s AS x, id + 1 AS k FROM range(0, 8, 1, 2)) GROUP BY x, k"
                .formatted(key));

    assertThat(Rows.sorted(query)).hasSize(8).containsOnly("(98, 1)");
    assertThat(metric(query, "mergedRows")).isEqualTo(8);
  }

  @Test
  void outsideGeneratedStagesEachUseOfABinaryKeyHasItsOwnBytes() {
    SparkSession session = spark.session(Map.of("spark.sql.codegen.wholeStage", "false"));
    UDF1<byte[], Byte> increment = bytes -> ++bytes[0];
    session.udf().register("increment", increment, DataTypes.ByteType);
    Dataset<Row> query =
        session.sql(
            "SELECT increment(b), string(b), count(*) FROM (SELECT binary(string(id % 1)) b FROM range(0, 8, 1, 2)) GROUP BY b");

    Row row = query.collectAsList().get(0);
    assertThat(List.of(row.get(0), row.get(1), row.get(2))).containsExactly((byte) '1', "0", 8L);
    assertThat(metric(query, "mergedRows")).isEqualTo(2);
  }

  /** Latin-1 text, whose last bytes start characters of UTF-8 that never end. */
  @ParameterizedTest
  @ValueSource(strings = {"E9", "E961", "C9", "F16161", "C3A9"})
  void aCutOffCharacterTakesNoBytesOfTheNextString(String end) {
    String strings =
        "(SELECT string(binary(string(id)) || X'%s') AS s FROM range(0, 40, 1, 2))".formatted(end);
    String select = "SELECT hex(s), hex(substring(s, 1, 20))";

    assertThat(
            metric(
                assertSparksRows("%s FROM %s GROUP BY s".formatted(select, strings), Map.of()),
                "mergedRows"))
        .isEqualTo(40);
    assertSparksRows(
        "%s FROM (SELECT * FROM %s DISTRIBUTE BY s)".formatted(select, strings), Map.of());
  }

  @Test
  void otherAggregatesAndTheSwitchLeaveSparksNode() {
    assertLeftToSpark(
        "SELECT k, count(v), round(stddev(v)) FROM %s GROUP BY k".formatted(VALUES), Map.of());
    assertLeftToSpark("SELECT array(k), count(v) FROM %s GROUP BY 1".formatted(VALUES), Map.of());
    assertLeftToSpark("SELECT count(v) FROM %s".formatted(VALUES), Map.of());
    assertLeftToSpark(
        "SELECT k, count(v) FROM %s GROUP BY k".formatted(VALUES),
        Map.of("spark.faro.columnAggregate.enabled", "false"));
  }

  private void assertLeftToSpark(String sql, Map<String, String> settings) {
    assertThat(PlanMetrics.nodes(assertSparksRows(sql, settings), FaroAggregateExec.class))
        .as(sql)
        .isEmpty();
  }

  private Dataset<Row> assertSparksRows(String sql, Map<String, String> settings) {
    SparkSession stock = spark.stockSession();
    settings.forEach(stock.conf()::set);
    Dataset<Row> query = spark.session(settings).sql(sql);
    assertThat(Rows.sorted(query)).as(sql).isEqualTo(Rows.sorted(stock.sql(sql)));
    new Query(query).assertCarriedBy("local");
    return query;
  }

  private static long metric(Dataset<Row> query, String name) {
    return PlanMetrics.sum(query, FaroAggregateExec.class, name);
  }

  private static String maxima(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "max(v + " + i + ")")
        .collect(Collectors.joining(", "));
  }
}
