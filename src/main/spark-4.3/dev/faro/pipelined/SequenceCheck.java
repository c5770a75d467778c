package dev.faro.pipelined;

import dev.faro.frame.FrameHeader;
import java.io.IOException;

/**
 * Checks that a reduce task of a pipelined shuffle receives every frame of each map task once and
 * in order, and tells when all have arrived.
 */
final class SequenceCheck {
  private static final int ENDED = -1;

  private final int partition;
  private final int[] nextSequence;
  private int running;

  SequenceCheck(int partition, int producers) {
    this.partition = partition;
    this.nextSequence = new int[producers];
    this.running = producers;
  }

  boolean isComplete() {
    return running == 0;
  }

  void record(FrameHeader frame) throws IOException {
    int producer = frame.mapIndex();
    if (frame.partition() != partition
        || producer >= nextSequence.length
        || frame.sequence() != nextSequence[producer]) {
      throw new IOException(
          "frame %d of producer %d for partition %d came out of turn"
              .formatted(frame.sequence(), producer, frame.partition()));
    }
    nextSequence[producer] = frame.last() ? ENDED : frame.sequence() + 1;
    running -= frame.last() ? 1 : 0;
  }
}
