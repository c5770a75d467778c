package dev.faro.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.SqlCases;
import dev.faro.testing.SqlCases.SqlCase;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The start of the search that {@code dev/fuzz --programs} runs long, and the kept programs. */
@Tag("slow")
class ProgramSearchTest {
  private static final int SEEDS = 6;
  private static ProgramSearch search;

  @BeforeAll
  static void start() {
    search = new ProgramSearch(Duration.ZERO);
  }

  @AfterAll
  static void stop() {
    search.close();
  }

  static List<SqlCase> keptPrograms() {
    return SqlCases.load("differential/programs.sql");
  }

  @ParameterizedTest
  @MethodSource("keptPrograms")
  void keptProgramsAgree(SqlCase program) {
    assertThat(search.tryCase(program)).isEmpty();
  }

  @Test
  void theSummaryCountsAnAbandonedOptimizationByItsReason() {
    String script =
        """
        SET spark.faro.columnAggregate.maxGroups=1;
        SET spark.faro.read.batchRows=1;
        LET v AS SELECT id % 10, count(*) FROM range(0, 40, 1, 2) GROUP BY 1;
        RUN v;
        """;

    assertThat(search.tryCase(SqlCase.of("many_groups", Set.of(Program.TAG), script))).isEmpty();
    assertThat(search.summary()).contains("FaroHashAggregate spilled\n");
  }

  @Test
  void aProgramWhoseTableSparkCannotMakeIsNotCompared() {
    String script =
        """
        CREATE TABLE t USING parquet AS SELECT string(raise_error('staged')) AS k FROM range(1);
        LET v AS SELECT DISTINCT k FROM t;
        RUN v;
        """;
    int before = search.compared();

    assertThat(search.tryCase(SqlCase.of("no_table", Set.of(Program.TAG), script))).isPresent();
    assertThat(search.compared()).isEqualTo(before);
  }

  @Test
  void generatedProgramsAgree() {
    int before = search.compared();

    for (int seed = 0; seed < SEEDS; seed++) {
      assertThat(search.trySeed(seed)).isEmpty();
    }

    assertThat(search.compared() - before).as(search.summary()).isGreaterThan(SEEDS / 2);
    assertThat(search.coverage().programsActedOnBy("FaroSort")).isPositive();
  }
}
