package dev.faro.backend.celeborn.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class BatchStreamTest {
  private static final int STORED_BYTES = 100;

  @Test
  void aBatchThatClaimsMoreThanIsStoredIsLostDataAndNotAFatalError() {
    assertThatThrownBy(() -> read(STORED_BYTES + 1))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("claims more bytes")
        .hasNoCause();
  }

  @Test
  void aLackOfMemoryForASoundBatchStaysAnError() {
    assertThatThrownBy(() -> read(STORED_BYTES)).isInstanceOf(OutOfMemoryError.class);
  }

  private static void read(int claimedBytes) throws IOException {
    try (InputStream stream = new BatchStream(new StandInStream(claimedBytes))) {
      stream.readAllBytes();
    }
  }

  /** Has read a batch's length and finds no room for it, under the client's own names. */
  private static final class StandInStream extends InputStream {
    private final ByteBuf currentChunk;

    StandInStream(int claimedBytes) {
      ByteBuffer chunk =
          ByteBuffer.allocate(Integer.BYTES + STORED_BYTES).order(ByteOrder.nativeOrder());
      currentChunk = Unpooled.wrappedBuffer(chunk.putInt(claimedBytes).array());
    }

    @Override
    public int read() {
      return fillBuffer();
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      return fillBuffer();
    }

    private int fillBuffer() {
      currentChunk.skipBytes(Integer.BYTES);
      return new byte[Integer.MAX_VALUE].length;
    }
  }
}
