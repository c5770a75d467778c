package dev.faro.tools.race;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Answer;
import dev.faro.testing.RowDigest;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.testing.TestSpark;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class QueryRunnerTest {
  private static TestSpark application;
  private static SparkSession spark;
  private static QueryRunner runner;

  @BeforeAll
  static void start() {
    application = TestSpark.start();
    spark = application.session();
    runner = new QueryRunner(spark);
  }

  @AfterAll
  static void stop() {
    application.close();
  }

  @Test
  void eachRunOfAWriteStartsFromANewTableWhoseCreationIsNotMeasured() throws Exception {
    String script =
        """
        CREATE TABLE target USING parquet AS SELECT /*+ REPARTITION(2) */ xxhash64(id) AS id FROM range(1000);
        INSERT INTO target SELECT /*+ REPARTITION(2) */ id FROM range(0, 3, 1, 1)
        """;
    runner.prepare(TableWrite.of(SqlCase.of("insert", Set.of("write"), script)).orElseThrow());

    Protocol.Timed timed = (Protocol.Timed) runner.run(Protocol.Sink.NOOP);
    assertThat(timed.plan().summary()).startsWith("Faro carried 1 of 1 ");
    // The hashes of the creation take 8,000 bytes.
    assertThat(timed.measurement().shuffleBytes()).isBetween(1L, 4000L);

    Answer once =
        Answer.of(
            spark.sql("SELECT xxhash64(id) FROM range(1000) UNION ALL SELECT id FROM range(3)"));
    assertThat(runner.run(Protocol.Sink.CHECKSUM)).isEqualTo(new Protocol.Answered(once));
  }

  @Test
  void ranksTheRowsBeyondALimitByAKeyThatIsNotSelected() throws Exception {
    String query =
        "WITH t AS (SELECT id, id DIV 2 AS half FROM range(6)) SELECT id FROM t ORDER BY half + 1 LIMIT 3";
    runner.prepare(List.of(), query, null);

    Ranking ranking = runner.rank(3).ranking();
    assertThat(ranking.allows(rows("0L, 1L, 2L"))).isTrue();
    assertThat(ranking.allows(rows("1L, 0L, 3L"))).isTrue();
    assertThat(ranking.allows(rows("0L, 1L, 4L"))).isFalse();
  }

  private static List<RowDigest> rows(String values) {
    return Answer.collectRows(spark.sql("VALUES " + values));
  }
}
