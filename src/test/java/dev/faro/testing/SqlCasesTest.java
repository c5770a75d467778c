package dev.faro.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.SqlCases.SqlCase;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SqlCasesTest {
  @Test
  void separatesTagsSetupAndQuery() {
    String text =
        """
        -- A case starts at "-- case: NAME".
        -- case: first ordered spark4
        SET a=1;
        SELECT 1;
        -- case: second
        SELECT 2;
        """;
    assertThat(SqlCases.parse(text))
        .containsExactly(
            new SqlCase("first", Set.of("ordered", "spark4"), List.of("SET a=1"), "SELECT 1"),
            new SqlCase("second", Set.of(), List.of(), "SELECT 2"));
  }

  @Test
  void refusesTextThatWouldLoseACase() {
    assertThatThrownBy(() -> SqlCases.parse("SELECT 1;\n-- case: a\nSELECT 2"))
        .hasMessageContaining("must begin");
    assertThatThrownBy(() -> SqlCases.parse("-- case: a\n-- case: b\nSELECT 1"))
        .hasMessage("a has no query");
    assertThatThrownBy(() -> SqlCases.parse("-- case: a\nSELECT 1\n-- case: a\nSELECT 2"))
        .hasMessageContaining("repeated");
  }

  @Test
  void everyShippedCaseEndsInAQuery() {
    for (String file : List.of("acceptance/cases.sql", "bench/workloads.sql")) {
      assertThat(SqlCases.load(file))
          .isNotEmpty()
          .allSatisfy(each -> assertThat(each.query()).containsPattern("^(SELECT|WITH|\\()"));
    }
  }
}
