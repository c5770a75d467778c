package dev.faro.pipelined;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.frame.FrameHeader;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("real-time")
class SequenceCheckTest {
  private final SequenceCheck check = new SequenceCheck(7, 2);

  @Test
  void isCompleteOnlyWithEveryProducersLastFrame() throws IOException {
    check.record(new FrameHeader(0, 0, 7, 0, true, 0));
    check.record(new FrameHeader(1, 1, 7, 0, false, 5));
    assertThat(check.isComplete()).isFalse();
    check.record(new FrameHeader(1, 1, 7, 1, true, 5));
    assertThat(check.isComplete()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"1, 7, 0", "1, 7, 2", "0, 7, 1", "1, 6, 1", "2, 7, 0"})
  void refusesARepeatAGapAndAStray(int producer, int partition, int sequence) throws IOException {
    check.record(new FrameHeader(0, 0, 7, 0, true, 0));
    check.record(new FrameHeader(1, 1, 7, 0, false, 5));
    assertThatThrownBy(
            () -> check.record(new FrameHeader(producer, 1, partition, sequence, false, 1)))
        .hasMessageContaining("out of turn");
  }
}
