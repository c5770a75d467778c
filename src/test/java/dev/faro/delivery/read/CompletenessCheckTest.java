package dev.faro.delivery.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.faro.delivery.GenerationAddress;
import dev.faro.frame.FrameHeader;
import dev.faro.spi.Block;
import dev.faro.spi.LostOutputException;
import dev.faro.spi.MapAttempt;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompletenessCheckTest {
  private static final Block FIRST = block(0, 10, 5);
  private static final Block SECOND = block(1, 11, 5);

  private final CompletenessCheck check = new CompletenessCheck(List.of(FIRST, SECOND));

  /** Frames are given by number, and a dot marks a last one. */
  @ParameterizedTest
  @ValueSource(strings = {"0.", "0 1 2.", "2. 1 0", "1 3. 0 2"})
  void acceptsEveryFrameOnceInAnyOrder(String frames) {
    assertThat(catchThrowable(() -> deliver(frames))).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "'', frame 0 of map 1 for partition 5 is missing",
    "0 1, frame 2 of map 1 for partition 5 is missing",
    "0 2., frame 1 of map 1 for partition 5 is missing",
    "1., frame 0 of map 1 for partition 5 is missing",
    "0 0 1., frame 0 of map 1 for partition 5 came twice",
    "2. 2. 0 1, frame 2 of map 1 for partition 5 came twice",
    "0. 1, frame 1 of map 1 for partition 5 came after the last",
    "1 0., frame 1 of map 1 for partition 5 came after the last",
    "0. 1., frame 1 of map 1 for partition 5 came after the last"
  })
  void blamesTheBlockThatIsNotWhole(String frames, String message) {
    assertLost(catchThrowable(() -> deliver(frames)), SECOND, message);
  }

  @Test
  void saysWhetherAFrameIsInItsTurn() throws LostOutputException {
    assertThat(check.record(new FrameHeader(1, 11, 5, 1, false, 1), FIRST)).isFalse();
    assertThat(check.record(new FrameHeader(0, 10, 5, 0, true, 1), FIRST)).isTrue();
    assertThat(check.record(new FrameHeader(1, 11, 5, 0, false, 1), FIRST)).isTrue();
    assertThat(check.record(new FrameHeader(1, 11, 5, 2, true, 1), FIRST)).isTrue();
  }

  @Test
  void refusesAnotherAttemptsFrame() {
    assertLost(
        catchThrowable(() -> check.record(new FrameHeader(1, 12, 5, 0, true, 1), FIRST)),
        SECOND,
        "frame 0 of map 1 for partition 5 came from task 12, but Spark accepted task 11");
  }

  @Test
  void blamesAStrayFrameOnWhereItCameFrom() {
    assertLost(
        catchThrowable(() -> check.record(new FrameHeader(1, 11, 6, 0, true, 1), FIRST)),
        FIRST,
        "a frame of map 1 for partition 6 came, which this task does not read");
  }

  private void deliver(String frames) throws LostOutputException {
    check.record(new FrameHeader(0, 10, 5, 0, true, 1), FIRST);
    for (String frame : frames.isEmpty() ? new String[0] : frames.split(" ", -1)) {
      check.record(new FrameHeader(1, 11, 5, frame.charAt(0) - '0', frame.endsWith("."), 1), FIRST);
    }
    check.requireComplete();
  }

  private static void assertLost(Throwable thrown, Block block, String message) {
    assertThat(thrown).isInstanceOf(LostOutputException.class).hasMessage(message);
    assertThat(((LostOutputException) thrown).block()).isEqualTo(block);
  }

  private static Block block(int map, long attempt, int partition) {
    return new Block(GenerationAddress.of(0), new MapAttempt(map, attempt), partition, 1);
  }
}
