package dev.faro.frame;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Tables;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DamagedFrameTest {
  static List<Named<byte[]>> frames() {
    List<Named<byte[]>> frames = new ArrayList<>();
    for (Frames.Format format : Frames.FORMATS) {
      frames.add(Named.of(format.toString(), Frames.encode(format, SampleRows.table())));
    }
    frames.add(
        Named.of(
            "only a header",
            Frames.encode(Frames.FORMATS.get(0), Tables.empty(SampleRows.SCHEMA))));
    return frames;
  }

  @ParameterizedTest
  @MethodSource("frames")
  void everyFlippedBitIsFound(byte[] frame) throws IOException {
    assertThat(isRefused(frame)).isFalse();
    for (int bit = 0; bit < frame.length * Byte.SIZE; bit++) {
      byte[] damaged = frame.clone();
      damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      assertThat(isRefused(damaged)).as("bit %d", bit).isTrue();
    }
  }

  @ParameterizedTest
  @MethodSource("frames")
  void everyTruncationIsFound(byte[] frame) throws IOException {
    byte[] two = ByteBuffer.allocate(2 * frame.length).put(frame).put(frame).array();
    for (int length = 0; length <= two.length; length++) {
      // A cut between frames is a shorter stream, which only the sequence numbers can reveal.
      assertThat(isRefused(Arrays.copyOf(two, length)))
          .as("%d bytes", length)
          .isEqualTo(length % frame.length != 0);
    }
  }

  private static boolean isRefused(byte[] bytes) throws IOException {
    try {
      Frames.decode(new ByteArrayInputStream(bytes), Tables.empty(SampleRows.SCHEMA));
      return false;
    } catch (CorruptFrameException expected) {
      return true;
    }
  }
}
