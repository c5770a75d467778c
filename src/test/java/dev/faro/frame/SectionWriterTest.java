package dev.faro.frame;

import static dev.faro.config.Codec.LZ4;
import static dev.faro.config.Codec.NONE;
import static dev.faro.config.Codec.ZSTD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.config.Codec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SectionWriterTest {
  private final Random random = new Random(1);
  private final Compressor compressor = new Compressor(1);
  private final SectionWriter writer = new SectionWriter(Codec.AUTO, compressor);

  @AfterEach
  void close() {
    compressor.close();
  }

  @Test
  void eachColumnGetsTheCodecThatSuitsIt() throws CorruptFrameException {
    byte[] half = noise(4000);
    assertThat(codecs(digits(8000), noise(8000), ArrayUtils.addAll(half, half), digits(8000)))
        .containsExactly(ZSTD, NONE, LZ4, ZSTD);
  }

  @Test
  void randomBytesAreStoredAsTheyAre() throws CorruptFrameException {
    assertThat(codecs(noise(8000), noise(8000))).isEmpty();
  }

  @Test
  void shortColumnsShareASegmentAndLongOnesDoNot() throws CorruptFrameException {
    assertThat(codecs(digits(300), digits(900), digits(1500), digits(20))).containsExactly(ZSTD);
    assertThat(codecs(digits(8000), digits(8000))).containsExactly(ZSTD, ZSTD);
  }

  @Test
  void theChoiceFollowsTheData() throws CorruptFrameException {
    List<List<Codec>> choices = new ArrayList<>();
    for (int frame = 0; frame < 20; frame++) {
      choices.add(codecs(frame < 5 ? noise(8000) : digits(8000)));
    }

    assertThat(choices.get(0)).isEmpty();
    assertThat(choices.get(19)).containsExactly(ZSTD);
  }

  @Test
  void anyColumnsComeBackAndNeverGrow() throws CorruptFrameException {
    for (int frame = 0; frame < 300; frame++) {
      byte[][] columns = new byte[random.nextInt(8)][];
      for (int column = 0; column < columns.length; column++) {
        int length = random.nextInt(1 << random.nextInt(16));
        columns[column] =
            List.of(noise(length), digits(length), new byte[length]).get(random.nextInt(3));
      }
      assertThat(codecs(columns)).doesNotContain(Codec.AUTO);
    }
  }

  /** Stores the columns, checks that they come back, and returns the codec of each segment. */
  private List<Codec> codecs(byte[]... columns) throws CorruptFrameException {
    ByteSink section = new ByteSink();
    for (byte[] column : columns) {
      section.put(column, 0, column.length);
      section.endColumn();
    }
    byte[] expected = Arrays.copyOf(section.bytes(), section.length());
    ByteSink out = new ByteSink();
    Envelope.Section sizes = writer.store(section, out);
    assertThat(out.length()).isEqualTo(sizes.storedBytes()).isLessThanOrEqualTo(expected.length);

    FrameHeader header = new FrameHeader(0, 0, 0, 0, true, 1);
    Envelope envelope = new Envelope(header, PayloadKind.PACKED, Codec.AUTO, false, sizes, sizes);
    try (Decompressor decompressor = new Decompressor()) {
      ByteSource read = decompressor.text(envelope, new ByteSource(out.bytes(), 0, out.length()));
      assertThat(Arrays.copyOfRange(read.bytes(), read.position(), read.remaining()))
          .isEqualTo(expected);
    }

    List<Codec> codecs = new ArrayList<>();
    ByteSource in = new ByteSource(out.bytes(), 0, sizes.isCompressed() ? out.length() : 0);
    while (in.remaining() > 0) {
      long segment = in.getVarLong();
      Codec codec = Envelope.CODECS.get((int) segment & 3);
      in.take(codec == NONE ? segment >>> 2 : in.getVarLong());
      codecs.add(codec);
    }
    return codecs;
  }

  private byte[] digits(int length) {
    return HexFormat.of().formatHex(noise(length / 2)).getBytes(UTF_8);
  }

  private byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
