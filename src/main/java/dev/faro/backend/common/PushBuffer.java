package dev.faro.backend.common;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Holds copies of a map task's frames until a client thread pushes them to a remote shuffle
 * service.
 */
final class PushBuffer {
  private final int capacity;
  private byte[] bytes = new byte[0];
  private int length;
  private int[] partitions = new int[16];
  private int[] ends = new int[partitions.length];
  private int count;

  PushBuffer(int capacity) {
    this.capacity = capacity;
  }

  int length() {
    return length;
  }

  boolean isEmpty() {
    return count == 0;
  }

  boolean hasRoomFor(ByteBuffer frame) {
    return frame.remaining() <= capacity - length;
  }

  /**
   * Copies a frame into the buffer. Consecutive frames of one partition are pushed as one batch.
   */
  void add(int partition, ByteBuffer frame) {
    int size = frame.remaining();
    if (size > bytes.length - length) {
      bytes = Arrays.copyOf(bytes, Math.min(capacity, 4 * (length + size)));
    }
    frame.get(frame.position(), bytes, length, size);
    length += size;
    if (count == 0 || partitions[count - 1] != partition) {
      if (count == partitions.length) {
        partitions = Arrays.copyOf(partitions, 2 * count);
        ends = Arrays.copyOf(ends, 2 * count);
      }
      partitions[count++] = partition;
    }
    ends[count - 1] = length;
  }

  void emptyInto(Pusher pusher) throws IOException {
    for (int batch = 0, start = 0; batch < count; start = ends[batch++]) {
      pusher.push(partitions[batch], bytes, start, ends[batch] - start);
    }
    pusher.endRun();
    count = 0;
    length = 0;
  }
}
