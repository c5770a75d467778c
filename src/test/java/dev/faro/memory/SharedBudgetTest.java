package dev.faro.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** However its users come and go, a budget bounds their sum and leaves room for the next. */
class SharedBudgetTest {
  @Test
  void usersThatStartInTurnEachGetHalfOfWhatIsLeft() {
    SharedBudget budget = new SharedBudget(1000);
    List<SharedBudget.Share> users = Stream.generate(budget::newShare).limit(4).toList();

    assertThat(users.stream().map(SharedBudgetTest::takeAll)).containsExactly(500, 250, 125, 62);

    users.get(0).set(0);
    assertThat(takeAll(users.get(3))).isEqualTo(312);
  }

  private static int takeAll(SharedBudget.Share share) {
    int bytes = 0;
    while (share.tryGrowTo(bytes + 1)) {
      bytes++;
    }
    return bytes;
  }
}
