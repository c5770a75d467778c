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
 * Holds, in memory or on disk, the frames (pieces of shuffle blocks) that a reduce task has fetched
 * but cannot use yet.
 *
 * <p>Spark's shuffle returns a block's records in the order in which they were written, but a
 * remote shuffle service returns frames in any order. So a frame waits for the earlier frames of
 * its block. It also waits while the fragments of another block's large record are being
 * deserialized.
 *
 * <p>Frames are kept as they were stored, so they are encrypted whenever Spark's spills are.
 */
final class OutOfOrderFrames {
  /** Frames beyond this many bytes are spilled to disk. */
  private static final int MAX_MEMORY_BYTES = Thresholds.of(4 << 20, 1024);

  /** A frame that can now be used, and the block to report as lost if it does not decode. */
  record Ready(Frame frame, Block origin) {}

  private record Position(int mapIndex, int partition, int sequence) {
    Position previous() {
      return new Position(mapIndex, partition, sequence - 1);
    }

    Position next() {
      return new Position(mapIndex, partition, sequence + 1);
    }
  }

  private sealed interface Copy {
    Block origin();
  }

  private record InMemory(ByteArrayInputStream bytes, Block origin) implements Copy {}

  private record OnDisk(FrameSpill.Extent extent, Block origin) implements Copy {}

  private final Map<Position, Copy> waiting = new HashMap<>();

  /** Frames that are next in their blocks, and wait only for a record of another block to end. */
  private final Queue<Position> waitingForRecord = new ArrayDeque<>();

  private final FrameReader reader;
  private final FrameSpill spill;
  private @Nullable Position afterLastUsed;
  private boolean withinRecord;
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
    boolean nextOfBlock = inOrder && !waiting.containsKey(position.previous());
    if (nextOfBlock && (!withinRecord || position.equals(afterLastUsed))) {
      markUsed(position, frame);
      return false;
    }
    waiting.put(position, copyLastFrame(origin));
    if (nextOfBlock) {
      waitingForRecord.add(position);
    }
    return true;
  }

  /** Removes the next frame that can be used, or returns null if there is none. */
  @Nullable Ready takeReady() throws IOException {
    Position position =
        withinRecord || waiting.containsKey(afterLastUsed)
            ? afterLastUsed
            : waitingForRecord.poll();
    Copy copy = waiting.remove(position);
    if (position == null || copy == null) {
      return null;
    }
    Frame frame = read(copy);
    markUsed(position, frame);
    return new Ready(frame, copy.origin());
  }

  long memoryBytes() {
    return memoryBytes;
  }

  /** Any thread may call this. */
  void close() {
    spill.close();
  }

  private Frame read(Copy copy) throws IOException {
    if (copy instanceof InMemory inMemory) {
      memoryBytes -= inMemory.bytes().available();
      return reader.reread(inMemory.bytes());
    }
    return spill.take(((OnDisk) copy).extent(), reader);
  }

  private Copy copyLastFrame(Block origin) throws IOException {
    ByteSource stored = reader.lastAsStored();
    if (memoryBytes + stored.remaining() > MAX_MEMORY_BYTES) {
      return new OnDisk(spill.append(stored), origin);
    }
    int start = stored.position();
    byte[] copy = Arrays.copyOfRange(stored.bytes(), start, start + stored.remaining());
    memoryBytes += copy.length;
    return new InMemory(new ByteArrayInputStream(copy), origin);
  }

  private void markUsed(Position position, Frame frame) {
    afterLastUsed = position.next();
    withinRecord = frame.isFragment();
  }
}
