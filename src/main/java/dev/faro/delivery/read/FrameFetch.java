package dev.faro.delivery.read;

import dev.faro.delivery.CommitProtocol;
import dev.faro.delivery.DeliveryContext;
import dev.faro.frame.Frame;
import dev.faro.frame.FrameReader;
import dev.faro.frame.Payload;
import dev.faro.spi.Block;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.LostOutputException;
import dev.faro.spi.ReadRequest;
import java.io.IOException;
import java.util.List;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a reduce task's shuffle blocks from the backend one frame at a time, and owns the buffers
 * and connections that this needs. It checks the frames against Spark's map statuses, and passes
 * each block's frames on in the order in which they were written.
 */
final class FrameFetch {
  private final DeliveryContext context;
  private final ReadRange range;
  private final List<Block> blocks;
  private final ShuffleReadMetricsReporter reporter;
  private final CompletenessCheck completeness;
  private final FrameReader reader;
  private final OutOfOrderFrames outOfOrder;
  private final ReadMemory memory;
  private @Nullable FrameSource source;
  private FrameSource.@Nullable Part part;

  private boolean anyFrame;
  private boolean closed;

  FrameFetch(DeliveryContext context, ReadRange range, ShuffleReadMetricsReporter reporter) {
    this.context = context;
    this.range = range;
    this.blocks = range.blocks(context.shuffleId());
    this.reporter = reporter;
    this.reader = new FrameReader(Payload.MAX_BYTES, context.key());
    this.completeness = new CompletenessCheck(blocks);
    this.outOfOrder = new OutOfOrderFrames(reader, context.task());
    this.memory = new ReadMemory(context.task());
  }

  /** Starts to fetch, unless that has already happened or there are no blocks. */
  void connect() throws IOException {
    if (source == null && !blocks.isEmpty()) {
      CommitProtocol commits = context.commits();
      Generation generation = commits.beginRead(context.shuffleId(), context.spec(), blocks);
      ReadRequest request =
          new ReadRequest(
              generation, range.startMap(), range.endMap(), blocks, context.task(), reporter);
      setSource(commits.backend().openSource(request));
    }
  }

  /** Passes on at most one frame, and returns false once all have arrived. */
  boolean advance(FrameReceiver.Use use) throws IOException {
    OutOfOrderFrames.Ready ready = outOfOrder.takeReady();
    if (ready != null) {
      pass(ready.frame(), ready.origin(), use);
      return true;
    }
    if (part != null && readFrame(part, use)) {
      return true;
    }
    connect();
    FrameSource open = source;
    part = open == null ? null : open.next();
    if (part == null) {
      completeness.requireComplete();
    }
    return part != null;
  }

  /**
   * Makes the next call open a new source. Returns false if a frame has already arrived, because it
   * would then arrive twice.
   */
  boolean startOver() throws IOException {
    FrameSource open = source;
    if (anyFrame || open == null) {
      return !anyFrame;
    }
    part = null;
    source = null;
    reader.skipReadAhead();
    release(open);
    return true;
  }

  /** Reserves execution memory for the fetch buffers and for the caller's decoded data. */
  void claimMemory(long decodedBytes) {
    reader.trim();
    memory.cover(reader.allocatedBytes() + outOfOrder.memoryBytes() + decodedBytes);
  }

  /** Any thread may call this. */
  synchronized void close() throws IOException {
    closed = true;
    context.task().taskMetrics().mergeShuffleReadMetrics();
    memory.close();
    outOfOrder.close();
    reader.close();
    if (source != null) {
      release(source);
    }
  }

  private void release(FrameSource open) throws IOException {
    context.spec().count(open.requests());
    open.close();
  }

  private synchronized void setSource(FrameSource opened) throws IOException {
    source = opened;
    if (closed) {
      opened.close();
    }
  }

  private boolean readFrame(FrameSource.Part from, FrameReceiver.Use use) throws IOException {
    Frame frame;
    try {
      frame = reader.next(from.frames());
    } catch (IOException e) {
      throw lost(from.origin(), e);
    }
    if (frame == null) {
      return false;
    }
    anyFrame = true;
    boolean inOrder = completeness.record(frame.header(), from.origin());
    // A failure to spill the frame fails only this task, because the map output is intact.
    if (!outOfOrder.keepIfEarly(frame, from.origin(), inOrder)) {
      pass(frame, from.origin(), use);
    }
    return true;
  }

  private void pass(Frame frame, Block origin, FrameReceiver.Use use) throws LostOutputException {

    if (frame.header().rows() > 0 || frame.isFragment()) {
      try {
        use.accept(frame);
      } catch (IOException e) {
        throw lost(origin, e);
      }
      reporter.incRecordsRead(frame.header().rows());
    }
  }

  private static LostOutputException lost(Block origin, IOException cause) {
    return cause instanceof LostOutputException known
        ? known
        : new LostOutputException(origin, String.valueOf(cause.getMessage()), cause);
  }
}
