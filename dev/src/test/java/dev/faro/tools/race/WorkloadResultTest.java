package dev.faro.tools.race;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.tools.Spread;
import dev.faro.tools.race.WorkloadResult.Ratio;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class WorkloadResultTest {
  @Test
  void takesTheMedianOfOddAndEvenCounts() {
    assertThat(Spread.of(DoubleStream.of(9, 1, 2))).isEqualTo(new Spread(2, 1, 9));
    assertThat(Spread.of(DoubleStream.of(9, 1, 2, 4))).isEqualTo(new Spread(3, 1, 9));
  }

  @Test
  void dividesEachPeerByFaroOnTheSameBackend() {
    WorkloadResult result =
        WorkloadResult.of(
            "wide",
            1,
            "",
            "",
            Map.of(
                Contender.SORT, List.of(new Measurement(6, 8, 500, 0)),
                Contender.FARO_LOCAL, List.of(new Measurement(2, 4, 100, 0)),
                Contender.CELEBORN, List.of(new Measurement(4, 9, 0, 0)),
                Contender.FARO_CELEBORN, List.of(new Measurement(8, 3, 0, 0))));
    assertThat(result.ratios())
        .containsExactlyInAnyOrder(
            new Ratio("sort", "faro-local", 3.0, 2.0, 5.0, ""),
            new Ratio("celeborn", "faro-celeborn", 0.5, 3.0, null, Contender.CELEBORN.caveat()));
    assertThat(ResultTable.format(result)).contains("3.00x").containsOnlyOnce("50 ms");
  }

  @Test
  void aTotalAddsRunToRun() {
    List<Measurement> runs = List.of(new Measurement(1, 2, 10, 5), new Measurement(3, 4, 10, 7));
    WorkloadResult one = WorkloadResult.of("q", 1, "", "", Map.of(Contender.SORT, runs));
    assertThat(WorkloadResult.total(List.of(one, one), List.of(Contender.SORT)).contenders())
        .flatMap(WorkloadResult.Figures::runs)
        .containsExactly(new Measurement(2, 4, 20, 5), new Measurement(6, 8, 20, 7));
  }
}
