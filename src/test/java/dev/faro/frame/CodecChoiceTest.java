package dev.faro.frame;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.config.Codec;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CodecChoiceTest {
  private final Random random = new Random(1);

  @Test
  void onlyTextThatLz4LeavesAndZstdShrinksTakesZstd() {
    assertThat(choices(Codec.AUTO, this::identifiers)).containsOnly(Codec.ZSTD);
    assertThat(choices(Codec.AUTO, () -> "the same words again ".repeat(400).getBytes(UTF_8)))
        .containsOnly(Codec.LZ4);
    assertThat(choices(Codec.AUTO, this::noise)).containsOnly(Codec.LZ4);
    assertThat(choices(Codec.LZ4, this::identifiers)).containsOnly(Codec.LZ4);
  }

  @Test
  void theChoiceFollowsTheData() {
    AtomicInteger frames = new AtomicInteger();

    assertThat(choices(Codec.AUTO, () -> frames.getAndIncrement() < 5 ? identifiers() : noise()))
        .startsWith(Codec.ZSTD)
        .endsWith(Codec.LZ4);
  }

  private static List<Codec> choices(Codec setting, Supplier<byte[]> texts) {
    try (Compressor compressor = new Compressor(1)) {
      CodecChoice choice = new CodecChoice(setting, compressor);
      return Stream.generate(texts)
          .limit(20)
          .map(
              text -> {
                ByteSink section = new ByteSink();
                section.put(text, 0, text.length);
                return choice.of(
                    new Payload(PayloadKind.PACKED, new ByteSink(), section), new ByteSink());
              })
          .toList();
    }
  }

  private byte[] identifiers() {
    return HexFormat.of().formatHex(noise(), 0, 4000).getBytes(UTF_8);
  }

  private byte[] noise() {
    byte[] bytes = new byte[8000];
    random.nextBytes(bytes);
    return bytes;
  }
}
