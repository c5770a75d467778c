package dev.faro.frame;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.Table;
import dev.faro.config.Codec;
import dev.faro.config.Encoding;
import dev.faro.testing.Tables;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Pins the bytes of a frame, so that the format changes only on purpose. */
class GoldenFrameTest {
  private static final FrameHeader HEADER = new FrameHeader(5, 1L << 40, 300, 2, true, 16);

  static List<Frames.Format> formats() {
    return Frames.FORMATS;
  }

  /** Not the compressed ones: a newer library may compress the same bytes differently. */
  @ParameterizedTest
  @EnumSource(Encoding.class)
  void writesThePinnedBytes(Encoding encoding) throws IOException {
    Frames.Format format = new Frames.Format(encoding, Codec.NONE);
    assertThat(HexFormat.of().formatHex(Frames.encode(format, HEADER, SampleRows.table(), 0)))
        .isEqualTo(pinned(format));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void readsThePinnedBytes(Frames.Format format) throws IOException {
    byte[] frame = HexFormat.of().parseHex(pinned(format));
    Table table = Tables.empty(SampleRows.SCHEMA);
    assertThat(Frames.decode(new ByteArrayInputStream(frame), table)).containsExactly(HEADER);
    Tables.assertHolds(table, SampleRows.SCHEMA, SampleRows.rows(), format.toString());
    Envelope envelope = Frames.envelope(frame);
    assertThat(envelope.numbers().isCompressed() || envelope.text().isCompressed())
        .isEqualTo(format.codec() != Codec.NONE);
  }

  private static String pinned(Frames.Format format) throws IOException {
    String name =
        "/frames/%s-%s.hex".formatted(format.encoding(), format.codec()).toLowerCase(Locale.ROOT);
    try (InputStream in = GoldenFrameTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8).replaceAll("\\s", "");
    }
  }
}
