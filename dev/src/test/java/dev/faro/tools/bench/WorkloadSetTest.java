package dev.faro.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.SqlCases;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.tools.Options;
import dev.faro.tools.ToolException;
import dev.faro.tools.race.Contender;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WorkloadSetTest {
  private static final List<SqlCase> MERGES = SqlCases.load("bench/merge.sql");

  private final List<String> notices = new ArrayList<>();

  @Test
  void onlyATpcdsQueryWithoutAnExchangeNeedNotBeCarried() {
    SqlCase query = SqlCase.of("q1", Set.of(), "SELECT 1");
    FinalPlan withoutExchange = new FinalPlan("", 0, List.of());
    assertThat(WorkloadSet.TPCDS.mustBeCarried(query, withoutExchange)).isFalse();
    assertThat(WorkloadSet.TPCDS.mustBeCarried(query, new FinalPlan("", 1, List.of()))).isTrue();
    assertThat(WorkloadSet.TPCH.mustBeCarried(query, withoutExchange)).isTrue();
  }

  @Test
  void onlyTheShuffledTpcdsSetTurnsBroadcastJoinsOff() {
    List<Contender> both = List.of(Contender.SORT, Contender.FARO_LOCAL);
    assertThat(WorkloadSet.TPCDS.adapt(both)).isEqualTo(both);
    assertThat(WorkloadSet.TPCDS_SHUFFLED.adapt(both))
        .extracting(each -> each.settings().get("spark.sql.autoBroadcastJoinThreshold"))
        .containsExactly("-1", "-1");
  }

  @Test
  void runsBothMergesWhereBothFormatsHaveJars() {
    assertThat(choose("3.5"))
        .extracting(SqlCase::name)
        .containsExactly("delta-merge", "iceberg-merge");
    assertThat(notices).isEmpty();
  }

  @Test
  void namesEachMergeThatALineHasNoJarFor() {
    assertThatThrownBy(() -> choose("9.9"))
        .isInstanceOf(ToolException.class)
        .hasMessageContaining("none of these workloads runs on Spark 9.9");
    assertThat(notices)
        .containsExactly(
            "Skipping delta-merge: no delta jar is known for Spark 9.9",
            "Skipping iceberg-merge: no iceberg jar is known for Spark 9.9");
  }

  private List<SqlCase> choose(String sparkLine) {
    return Bench.chooseWorkloads(
        new Options(new String[0], "--cases"), MERGES, sparkLine, notices::add);
  }
}
