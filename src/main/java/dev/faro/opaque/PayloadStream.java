package dev.faro.opaque;

import dev.faro.delivery.read.FrameReceiver;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import dev.faro.frame.Frame;
import dev.faro.frame.PayloadKind;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a reduce task's deserializer one serialization stream that a map task wrote. That is the
 * payload of one frame, preceded by fragments if a record was too large for one.
 */
final class PayloadStream extends InputStream {
  private static final byte[] EMPTY = {};

  private final FrameReceiver frames;
  private @Nullable ByteSource received;
  private boolean continues = true;
  private byte[] bytes = EMPTY;
  private int position;
  private int end;

  private PayloadStream(FrameReceiver frames) {
    this.frames = frames;
  }

  /** Opens the next stream, or returns null if the task has received all of its frames. */
  static @Nullable PayloadStream next(FrameReceiver frames) {
    PayloadStream stream = new PayloadStream(frames);
    return stream.receiveFrame() ? stream : null;
  }

  @Override
  public int read() {
    return hasBytes() ? bytes[position++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    if (length == 0) {
      return 0;
    } else if (!hasBytes()) {
      return -1;
    }
    int count = Math.min(length, end - position);
    System.arraycopy(bytes, position, target, offset, count);
    position += count;
    return count;
  }

  @Override
  public int available() {
    return end - position;
  }

  /** Discards what the deserializer did not read, so that the next frame starts a new stream. */
  void skipRest() {
    while (hasBytes()) {
      position = end;
    }
  }

  private boolean hasBytes() {
    while (position == end && continues) {
      if (!receiveFrame()) {
        throw new IllegalStateException("The shuffle's frames end in the middle of a record");
      }
    }
    return position < end;
  }

  private boolean receiveFrame() {
    received = null;
    // Nothing is deserialized in the callback, where an IOException from the user's classes would
    // be reported as a fetch failure.
    frames.receive(() -> received != null, this::accept);
    if (received == null) {
      return false;
    }
    bytes = received.bytes();
    position = received.position();
    end = position + received.remaining();
    frames.claimMemory(0);
    return true;
  }

  private void accept(Frame frame) throws CorruptFrameException {
    CorruptFrameException.require(
        frame.kind() == PayloadKind.OPAQUE, "a frame does not hold records");
    continues = frame.isFragment();
    received = frame.numbers();
  }
}
