package dev.faro.tools.race;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.FinalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class ContenderTest {
  @Test
  void faroMustCarryAnExchangeOnItsOwnBackend() {
    FinalPlan onLocal = new FinalPlan("", 2, List.of("local"));
    FinalPlan leftToSpark = new FinalPlan("", 2, List.of());
    Contender.FARO_LOCAL.requireCarried("join", onLocal, "log");
    Contender.SORT.requireCarried("join", leftToSpark, "log");

    assertThatThrownBy(() -> Contender.FARO_CELEBORN.requireCarried("join", onLocal, "log"))
        .hasMessageContaining("did not use the celeborn backend")
        .hasMessageContaining("1 on the local backend");
    assertThatThrownBy(() -> Contender.FARO_LOCAL.requireCarried("join", leftToSpark, "log"))
        .hasMessageContaining("0 of 2");
  }
}
