package dev.faro.tools.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  @Test
  void dependsOnTheSeedAlone() {
    assertThat(Schedule.draw(7, 100, Round.BACKENDS, List.of(FrameKind.values())))
        .isEqualTo(Schedule.draw(7, 100, Round.BACKENDS, List.of(FrameKind.values())))
        .isNotEqualTo(Schedule.draw(8, 100, Round.BACKENDS, List.of(FrameKind.values())));
  }

  @Test
  void longerScheduleStartsWithTheShorter() {
    assertThat(Schedule.draw(7, 100, Round.BACKENDS, List.of(FrameKind.values())).subList(0, 30))
        .isEqualTo(Schedule.draw(7, 30, Round.BACKENDS, List.of(FrameKind.values())));
  }

  @Test
  void aThousandRoundsCoverEveryFaultAndMostHaveOne() {
    List<Round> rounds = Schedule.draw(7, 1000, Round.BACKENDS, List.of(FrameKind.values()));
    assertThat(rounds).flatMap(Round::faults).map(Fault::kind).contains(FaultKind.values());
    assertThat(rounds).map(Round::query).contains(Query.values());
    assertThat(rounds).map(Round::backend).containsAll(Round.BACKENDS);
    assertThat(rounds).map(Round::frames).contains(FrameKind.values());
    assertThat(rounds).map(Round::setup).contains(Setup.values());
    assertThat(rounds).filteredOn(round -> round.faults().size() == 1).hasSizeBetween(501, 999);
  }
}
