package dev.faro.delivery.read;

import dev.faro.frame.ByteSource;
import dev.faro.frame.Frame;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.FrameReader;
import dev.faro.spi.Block;
import dev.faro.util.Thresholds;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Holds, in memory or on disk, the frames that a reduce task has fetched but cannot use yet.
 *
 * <p>Spark's shuffle returns a block's records in the order in which they were written, but a
 * remote shuffle service returns frames in any order. So a frame waits for the earlier frames of
 * its block. The fragments of a large record also wait for the frame that ends the record, because
 * its deserializer must get them with no frame of another block in between.
 *
 * <p>Frames are kept as they were stored, so they are encrypted whenever Spark's spills are.
 */
final class OutOfOrderFrames {
  /** Frames beyond this many bytes are spilled to disk. */
  private static final int MAX_MEMORY_BYTES = Thresholds.of(4 << 20, 1024);

  /** A frame that can now be used, and the block to report as lost if it does not decode. */
  record Ready(Frame frame, Block origin) {}

  private record Position(int mapIndex, int partition, int sequence) {
    Position plus(int frames) {
      return new Position(mapIndex, partition, sequence + frames);
    }
  }

  private sealed interface Copy {}

  private record InMemory(ByteArrayInputStream bytes) implements Copy {}

  private record OnDisk(FrameSpill.Extent extent) implements Copy {}

  private record Held(Copy copy, Block origin, boolean isFragment) {}

  private final Map<Position, Held> waiting = new HashMap<>();
  private final Queue<Held> ready = new ArrayDeque<>();
  private final FrameReader reader;
  private final FrameSpill spill;
  private long memoryBytes;

  OutOfOrderFrames(FrameReader reader, TaskContext task) {
    this.reader = reader;
    this.spill = new FrameSpill(task);
  }

  /**
   * Keeps the frame that the reader has just read, unless it can be used at once. {@link
   * #takeReady} must then be called until it returns null, before the next frame is read.
   *
   * @param inOrder whether every earlier frame of its block has arrived
   * @return whether the frame was kept
   */
  boolean keepIfEarly(Frame frame, Block origin, boolean inOrder) throws IOException {
    FrameHeader header = frame.header();
    Position position = new Position(header.mapIndex(), header.partition(), header.sequence());
    boolean early = !inOrder || frame.isFragment() || waiting.containsKey(position.plus(-1));
    if (early) {
      waiting.put(position, new Held(copyLastFrame(), origin, frame.isFragment()));
    }
    if (inOrder) {
      markReadyFrom(early ? position : position.plus(1));
    }
    return early;
  }

  /** Removes the next frame that can be used, or returns null if there is none. */
  @Nullable Ready takeReady() throws IOException {
    Held held = ready.poll();
    if (held == null) {
      return null;
    } else if (held.copy() instanceof InMemory copy) {
      memoryBytes -= copy.bytes().available();
      return new Ready(reader.reread(copy.bytes()), held.origin());
    }
    return new Ready(spill.take(((OnDisk) held.copy()).extent(), reader), held.origin());
  }

  long memoryBytes() {
    return memoryBytes;
  }

  /** Any thread may call this. */
  void close() {
    spill.close();
  }

  private Copy copyLastFrame() throws IOException {
    ByteSource stored = reader.lastAsStored();
    if (memoryBytes + stored.remaining() > MAX_MEMORY_BYTES) {
      return new OnDisk(spill.append(stored));
    }
    int start = stored.position();
    byte[] copy = Arrays.copyOfRange(stored.bytes(), start, start + stored.remaining());
    memoryBytes += copy.length;
    return new InMemory(new ByteArrayInputStream(copy));
  }

  /** Queues the consecutive frames from {@code start} on, each with the fragments before it. */
  private void markReadyFrom(Position start) {
    Position position = start;
    for (Held held = waiting.get(position); held != null; held = waiting.get(position)) {
      if (!held.isFragment()) {
        int first = 0;
        while (waiting.containsKey(position.plus(first - 1))) {
          first--;
        }
        for (int offset = first; offset <= 0; offset++) {
          ready.add(waiting.remove(position.plus(offset)));
        }
      }
      position = position.plus(1);
    }
  }
}
