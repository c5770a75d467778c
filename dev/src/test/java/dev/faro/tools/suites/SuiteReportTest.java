package dev.faro.tools.suites;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SuiteReportTest {
  @Test
  void showsEachRewriteForEachSuiteEvenIfItNeverActed() {
    SuiteReport report =
        new SuiteReport(
            List.of(
                suite("JoinSuite", 10, Map.of(Rewrite.JOIN_FILTER, 4, Rewrite.SORT, 7)),
                suite("SortSuite", 5, Map.of(Rewrite.SORT, 2))),
            KnownFailures.parse(List.of()));

    assertThat(report.markdown("build", List.of()).lines())
        .containsSequence(
            "| JoinSuite | 10 | 4 | 0 | 0 | 0 | 7 | 0 | 0 | 0 | 0 | 0 |",
            "| SortSuite | 5 | 0 | 0 | 0 | 0 | 2 | 0 | 0 | 0 | 0 | 0 |",
            "| **Total** | 15 | 4 | 0 | 0 | 0 | 9 | 0 | 0 | 0 | 0 | 0 |");
    assertThat(report.summary())
        .contains("Of 15 queries, FaroJoinFilter acted in 4, FaroCombine acted in 0");
  }

  private static Comparison suite(String name, int queries, Map<Rewrite, Integer> acted) {
    SuiteResult result =
        new SuiteResult(
            "",
            List.of(),
            Map.of(),
            0,
            new SuiteResult.Shuffles(0, 0, Map.of()),
            new SuiteResult.Queries(queries, acted),
            Map.of());
    return new Comparison(new Suite(name), Optional.empty(), Optional.of(result));
  }
}
