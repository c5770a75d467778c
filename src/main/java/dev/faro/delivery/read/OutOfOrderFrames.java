package dev.faro.delivery.read;

import dev.faro.frame.ByteSource;
import dev.faro.frame.Frame;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.FrameReader;
import dev.faro.spi.Block;
import dev.faro.util.Thresholds;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Frames that overtook an earlier one of their block, kept until their turn. Spark's shuffle gives
 * a block's records in the order of their writing, and a service's batches come in any order.
 *
 * <p>Frames are kept as they were stored, so they are encrypted whenever Spark's spills are.
 */
final class OutOfOrderFrames {
  /** Frames beyond this wait on disk. */
  private static final int MAX_MEMORY_BYTES = Thresholds.of(4 << 20, 1024);

  /** A frame whose turn has come, and the block to blame if it does not decode. */
  record Due(Frame frame, Block origin) {}

  private record Place(int mapIndex, int partition, int sequence) {}

  private sealed interface Kept {}

  private record InMemory(ByteArrayInputStream bytes, Block origin) implements Kept {}

  private record OnDisk(FrameSpill.Extent extent, Block origin) implements Kept {}

  private final Map<Place, Kept> frames = new HashMap<>();
  private final FrameReader reader;
  private final FrameSpill spill;
  private long memoryBytes;

  OutOfOrderFrames(FrameReader reader, TaskContext task) {
    this.reader = reader;
    this.spill = new FrameSpill(task);
  }

  /** Keeps the frame that the reader has just read. */
  void keep(FrameHeader header, Block origin) throws IOException {
    Place place = new Place(header.mapIndex(), header.partition(), header.sequence());
    ByteSource stored = reader.lastAsStored();
    if (memoryBytes + stored.remaining() > MAX_MEMORY_BYTES) {
      frames.put(place, new OnDisk(spill.append(stored), origin));
      return;
    }
    int start = stored.position();
    byte[] copy = Arrays.copyOfRange(stored.bytes(), start, start + stored.remaining());
    frames.put(place, new InMemory(new ByteArrayInputStream(copy), origin));
    memoryBytes += copy.length;
  }

  /** Gives up the frame that follows this one in its block, or returns null if it has not come. */
  @Nullable Due takeAfter(FrameHeader previous) throws IOException {
    if (frames.isEmpty()) {
      return null;
    }
    Kept kept =
        frames.remove(
            new Place(previous.mapIndex(), previous.partition(), previous.sequence() + 1));
    if (kept instanceof InMemory copy) {
      memoryBytes -= copy.bytes().available();
      return new Due(reader.reread(copy.bytes()), copy.origin());
    } else if (kept instanceof OnDisk spilled) {
      return new Due(spill.take(spilled.extent(), reader), spilled.origin());
    }
    return null;
  }

  long memoryBytes() {
    return memoryBytes;
  }

  /** Any thread may call this. */
  void close() {
    spill.close();
  }
}
