package dev.faro.frame;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.config.Codec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SealTest {
  private static final byte[] APPLICATION_KEY = "sixteen bytes...".getBytes(ISO_8859_1);
  private static final SealKey KEY = new SealKey(APPLICATION_KEY, 7);
  private static final FrameHeader HEADER = new FrameHeader(1, 2, 3, 4, false, 5);
  private static final String TEXT = "top-secret ".repeat(20);

  @ParameterizedTest
  @EnumSource(Codec.class)
  void hidesAPayloadAndGivesItBack(Codec codec) throws IOException {
    byte[] frame = write(codec, KEY);

    assertThat(new String(write(codec, null), ISO_8859_1)).contains("top-secret");
    assertThat(new String(frame, ISO_8859_1)).doesNotContain("top-secret");
    assertThat(read(frame, new SealKey(APPLICATION_KEY, 7))).isEqualTo(TEXT);
  }

  @Test
  void everyChangedBitIsFoundThoughTheChecksumIsRight() {
    for (int bit = 0; bit < (TEXT.length() + Seal.BYTES) * Byte.SIZE; bit++) {
      byte[] frame = write(Codec.NONE, KEY);
      Forgery.flipBitFromEnd(ByteBuffer.wrap(frame), bit);
      assertRefused(frame, KEY, "a frame does not match its seal");
    }
  }

  @Test
  void aFrameCannotTakeAnothersPlace() throws IOException {
    byte[] frame = write(Codec.NONE, KEY);
    assertThat(read(Forgery.relabel(frame, same -> same), KEY)).isEqualTo(TEXT);

    for (FrameHeader other :
        List.of(
            new FrameHeader(9, 2, 3, 4, false, 5),
            new FrameHeader(1, 9, 3, 4, false, 5),
            new FrameHeader(1, 2, 9, 4, false, 5),
            new FrameHeader(1, 2, 3, 9, false, 5),
            new FrameHeader(1, 2, 3, 4, true, 5),
            new FrameHeader(1, 2, 3, 4, false, 9))) {
      assertRefused(Forgery.relabel(frame, own -> other), KEY, "a frame does not match its seal");
    }
  }

  @Test
  void onlyTheShufflesOwnKeyOpensIt() {
    byte[] frame = write(Codec.NONE, KEY);
    assertRefused(frame, new SealKey(APPLICATION_KEY, 8), "a frame does not match its seal");
    assertRefused(frame, new SealKey(new byte[16], 7), "a frame does not match its seal");
    assertRefused(frame, null, "a frame is sealed, and its shuffle is not");
    assertRefused(write(Codec.NONE, null), KEY, "a frame is not sealed");
  }

  @Test
  void writersOfTheSameHeaderNeverShareANonce() {
    Set<ByteBuffer> nonces = new HashSet<>();
    for (int attempt = 0; attempt < 30; attempt++) {
      try (FrameWriter writer = new FrameWriter(new Compression(Codec.NONE, 1), KEY)) {
        for (int i = 0; i < 30; i++) {
          byte[] frame = Frames.bytes(writer.write(HEADER, payload()));
          nonces.add(ByteBuffer.wrap(frame, frame.length - Envelope.CHECKSUM_BYTES - 12, 12));
        }
      }
    }
    assertThat(nonces).hasSize(900);
  }

  private static Payload payload() {
    Payload payload = new Payload(PayloadKind.OPAQUE);
    payload.text().put(TEXT.getBytes(ISO_8859_1), 0, TEXT.length());
    return payload;
  }

  private static byte[] write(Codec codec, SealKey key) {
    try (FrameWriter writer = new FrameWriter(new Compression(codec, 1), key)) {
      return Frames.bytes(writer.write(HEADER, payload()));
    }
  }

  private static String read(byte[] frame, SealKey key) throws IOException {
    try (FrameReader reader = new FrameReader(Payload.MAX_BYTES, key)) {
      ByteSource text = reader.next(new ByteArrayInputStream(frame)).text();
      return new String(text.bytes(), text.position(), text.remaining(), ISO_8859_1);
    }
  }

  private static void assertRefused(byte[] frame, SealKey key, String why) {
    assertThatThrownBy(() -> read(frame, key))
        .isInstanceOf(CorruptFrameException.class)
        .hasMessage(why);
  }
}
