package dev.faro.delivery.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.config.Codec;
import dev.faro.frame.Compression;
import dev.faro.frame.Frame;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.FrameReader;
import dev.faro.frame.FrameWriter;
import dev.faro.frame.Payload;
import dev.faro.frame.PayloadKind;
import dev.faro.spi.Block;
import dev.faro.spi.MapAttempt;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutOfOrderFramesTest {
  private static final int MAPS = 3;
  private static final int FRAMES = 12;

  @Test
  void inAnyOrderOfArrivalBlocksKeepTheirOrderAndFragmentsStayTogether() throws IOException {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<FrameHeader> written = new ArrayList<>();
      for (int sequence = 0; sequence < FRAMES; sequence++) {
        for (int map = 0; map < MAPS; map++) {
          boolean last = sequence == FRAMES - 1;
          written.add(new FrameHeader(map, map, 0, sequence, last, last ? 1 : random.nextInt(2)));
        }
      }
      List<FrameHeader> arriving = new ArrayList<>(written);
      if (seed % 10 > 0) {
        Collections.shuffle(arriving, random);
      }

      List<FrameHeader> used = receive(arriving);

      for (int map = 0; map < MAPS; map++) {
        assertThat(ofMap(used, map)).as("seed %d", seed).isEqualTo(ofMap(written, map));
      }
      for (int i = 0; i < used.size(); i++) {
        if (used.get(i).rows() == 0) {
          assertThat(used.get(i + 1).mapIndex())
              .as("seed %d", seed)
              .isEqualTo(used.get(i).mapIndex());
        }
      }
    }
  }

  private static List<FrameHeader> ofMap(List<FrameHeader> frames, int map) {
    return frames.stream().filter(frame -> frame.mapIndex() == map).toList();
  }

  private static List<FrameHeader> receive(List<FrameHeader> arriving) throws IOException {
    List<Block> blocks =
        IntStream.range(0, MAPS)
            .mapToObj(map -> new Block(null, new MapAttempt(map, map), 0, 1))
            .toList();
    CompletenessCheck check = new CompletenessCheck(blocks);
    List<FrameHeader> used = new ArrayList<>();
    try (FrameWriter writer = new FrameWriter(new Compression(Codec.NONE, 1), null);
        FrameReader reader = new FrameReader(Payload.MAX_BYTES, null)) {
      OutOfOrderFrames early = new OutOfOrderFrames(reader, null);
      for (FrameHeader header : arriving) {
        Payload payload = new Payload(PayloadKind.OPAQUE);
        payload.numbers().putByte(1);
        ByteBuffer stored = writer.write(header, payload);
        Frame frame =
            reader.next(
                new ByteArrayInputStream(
                    stored.array(), stored.arrayOffset() + stored.position(), stored.remaining()));
        Block origin = blocks.get(header.mapIndex());
        if (!early.keepIfEarly(frame, origin, check.record(header, origin))) {
          used.add(frame.header());
        }
        for (var ready = early.takeReady(); ready != null; ready = early.takeReady()) {
          used.add(ready.frame().header());
        }
      }
      assertThat(early.memoryBytes()).isZero();
    }
    return used;
  }
}
