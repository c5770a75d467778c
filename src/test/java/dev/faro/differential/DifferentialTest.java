package dev.faro.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.differential.Verdict.Kind;
import dev.faro.testing.SqlCases;
import dev.faro.testing.SqlCases.SqlCase;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The start of the search that {@code dev/fuzz} runs long, and the cases that were once wrong. */
@Tag("oldest-patch")
@Tag("slow")
class DifferentialTest {
  private static final int SEEDS = 60;
  private static Search search;

  @BeforeAll
  static void start() {
    search = new Search();
  }

  @AfterAll
  static void stop() {
    search.close();
  }

  static List<SqlCase> keptCases() {
    return SqlCases.load("differential/cases.sql");
  }

  @ParameterizedTest
  @MethodSource("keptCases")
  void keptCasesAgree(SqlCase sqlCase) {
    int before = search.counted(Kind.SAME_PARTITIONS);

    assertThat(search.tryCase(sqlCase)).isEmpty();
    assertThat(search.counted(Kind.SAME_PARTITIONS)).isEqualTo(before + 1);
  }

  @Test
  void generatedQueriesAgree() {
    int before = search.counted(Kind.SAME_PARTITIONS);

    for (int seed = 0; seed < SEEDS; seed++) {
      assertThat(search.trySeed(seed)).isEmpty();
    }

    assertThat(search.counted(Kind.SAME_PARTITIONS) - before)
        .as(search.summary())
        .isGreaterThan(SEEDS * 2 / 3);
  }
}
