package dev.faro.delivery.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.delivery.MapOutput;
import dev.faro.delivery.SupersededException;
import dev.faro.spi.Generation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemoteShuffleTest {
  private static final StageAttempt FIRST = new StageAttempt(3, 0);
  private static final StageAttempt SECOND = new StageAttempt(3, 1);
  private static final MapOutput EARLY = new MapOutput(null, 1, 1, 1, 1);
  private static final MapOutput LATE = new MapOutput(null, 2, 2, 2, 2);

  private final ScriptedDriver driver = new ScriptedDriver();
  private final List<Integer> heldBySpark = new ArrayList<>();
  private final RemoteShuffle shuffle =
      new RemoteShuffle(
          7, 2, 5, driver, Runnable::run, new AtomicInteger()::getAndIncrement, () -> heldBySpark);

  @Test
  void tasksOfOneAttemptShareAGeneration() {
    assertThat(shuffle.current()).isNull();
    assertThat(shuffle.begin(FIRST).join())
        .isEqualTo(new Generation(0, 7, 2, 5, Map.of("id", "0")))
        .isSameAs(shuffle.begin(FIRST).join());
  }

  @Test
  void theFirstClaimOfEachMapWins() {
    shuffle.begin(FIRST).join();
    assertThat(shuffle.claim(0, 0, EARLY)).isSameAs(EARLY);
    assertThat(shuffle.claim(0, 0, LATE)).isSameAs(EARLY);
    assertThat(shuffle.claim(0, 1, LATE)).isSameAs(LATE);
  }

  @Test
  void anAttemptThatKeepsSomeOutputKeepsTheGenerationAndItsWinners() {
    shuffle.begin(FIRST).join();
    shuffle.claim(0, 1, EARLY);
    heldBySpark.add(0);
    assertThat(shuffle.begin(SECOND).join().id()).isZero();
    assertThat(shuffle.begin(FIRST).join().id()).isZero();
    assertThat(shuffle.claim(0, 1, LATE)).isSameAs(EARLY);
    assertThat(driver.removed).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"3, 1", "9, 0"})
  void anAttemptThatStartsFromNothingOpensOneGeneration(int stage, int number) {
    shuffle.begin(FIRST).join();
    shuffle.claim(0, 0, EARLY);
    assertThat(shuffle.begin(new StageAttempt(stage, number)).join().id()).isEqualTo(1);
    assertThat(shuffle.begin(new StageAttempt(stage, number)).join().id()).isEqualTo(1);
    assertThat(shuffle.claim(1, 0, LATE)).isSameAs(LATE);
    assertThat(driver.removed).containsExactly(0);
  }

  @Test
  void aZombieCanNeitherBeginNorClaimOnceANewGenerationIsOpen() {
    shuffle.begin(FIRST).join();
    shuffle.begin(SECOND).join();
    assertThatThrownBy(() -> shuffle.begin(FIRST)).isInstanceOf(SupersededException.class);
    assertThatThrownBy(() -> shuffle.claim(0, 0, EARLY))
        .hasMessage("Shuffle 7 was started again while this task ran, so its output is not needed");
    assertThat(shuffle.claim(1, 0, LATE)).isSameAs(LATE);
  }

  @Test
  void onlyAWholeAndCurrentGenerationMayBeRead() {
    shuffle.begin(FIRST).join();
    shuffle.begin(SECOND).join();
    heldBySpark.add(1);
    assertThat(shuffle.obstacleToReading(1)).hasValue(1);
    heldBySpark.add(0);
    assertThat(shuffle.obstacleToReading(1)).hasValue(0);
    heldBySpark.set(1, 1);
    assertThat(shuffle.obstacleToReading(1)).isEmpty();
    assertThat(shuffle.obstacleToReading(0)).hasValue(0);
  }

  @Test
  void removalEndsTheAttemptsSoFarAndALaterJobStartsAfresh() {
    shuffle.begin(FIRST).join();
    shuffle.claim(0, 0, EARLY);
    shuffle.remove();
    shuffle.remove();

    assertThat(driver.removed).containsExactly(0);
    assertThatThrownBy(() -> shuffle.begin(FIRST)).hasMessageContaining("was removed");
    assertThatThrownBy(() -> shuffle.claim(0, 0, EARLY)).hasMessageContaining("was removed");
    assertThat(shuffle.obstacleToReading(0)).hasValue(0);

    assertThat(shuffle.begin(new StageAttempt(9, 0)).join().id()).isEqualTo(1);
    assertThat(shuffle.claim(1, 0, LATE)).isSameAs(LATE);
  }

  @Test
  void aGenerationThatIsRemovedWhileItOpensIsRemovedOnceItHas() {
    List<Runnable> calls = new ArrayList<>();
    RemoteShuffle slow = new RemoteShuffle(7, 2, 5, driver, calls::add, () -> 0, List::of);
    assertThat(slow.begin(FIRST)).isNotDone().isSameAs(slow.begin(FIRST));
    slow.remove();
    assertThat(driver.removed).isEmpty();

    assertThat(calls).hasSize(1);
    calls.get(0).run();
    assertThat(driver.removed).containsExactly(0);
  }

  @Test
  void aGenerationThatFailsToOpenIsRemovedAndTheNextTaskAsksForAnother() {
    driver.refusedId = 0;
    assertThat(shuffle.begin(FIRST)).isCompletedExceptionally();
    assertThat(shuffle.current()).isNull();

    assertThat(shuffle.begin(FIRST).join().id()).isEqualTo(1);
    assertThat(driver.removed).containsExactly(0);
  }
}
