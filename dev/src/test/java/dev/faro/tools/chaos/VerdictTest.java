package dev.faro.tools.chaos;

import static dev.faro.tools.chaos.FaultKind.CANCEL_JOB;
import static dev.faro.tools.chaos.FaultKind.FLIP_BIT;
import static dev.faro.tools.chaos.FaultKind.KILL_WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class VerdictTest {
  @Test
  void oneRecoverableFaultExcusesNoFailure() {
    assertThat(Verdict.ofFailure(List.of(), true).acceptable).isFalse();
    assertThat(Verdict.ofFailure(List.of(KILL_WORKER), true).acceptable).isFalse();
    assertThat(Verdict.ofFailure(List.of(CANCEL_JOB), false)).isEqualTo(Verdict.CANCELLED);
  }

  @Test
  void severalFaultsExcuseOnlyAnErrorThatNamesItsCause() {
    assertThat(Verdict.ofFailure(List.of(KILL_WORKER, FLIP_BIT), true).acceptable).isTrue();
    assertThat(Verdict.ofFailure(List.of(KILL_WORKER, FLIP_BIT), false).acceptable).isFalse();
  }
}
