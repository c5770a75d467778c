package dev.faro.testing.celeborn;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The four native-order ints that Celeborn's client puts before each payload. */
record BatchHeader(int mapId, int attemptId, int batchId, int payloadBytes) {
  static final int BYTES = 16;
  static final int ATTEMPT_ID_OFFSET = 4;
  static final int LENGTH_OFFSET = 12;

  /** Reads the header at the buffer's position, which stays where it is. */
  static BatchHeader of(ByteBuffer batch) {
    ByteBuffer header = batch.slice().order(ByteOrder.nativeOrder());
    return new BatchHeader(header.getInt(), header.getInt(), header.getInt(), header.getInt());
  }

  int middleOfPayload() {
    if (payloadBytes == 0) {
      throw new IllegalStateException("The batch has no payload to damage: " + this);
    }
    return BYTES + payloadBytes / 2;
  }
}
