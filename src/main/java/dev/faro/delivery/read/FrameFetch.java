package dev.faro.delivery.read;

import dev.faro.delivery.ExecutorCounters;
import dev.faro.delivery.commit.CommitProtocol;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.frame.FrameReader;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.spi.Block;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.LostOutputException;
import dev.faro.spi.ReadRequest;
import java.io.IOException;
import java.util.List;
import org.apache.spark.FetchFailed;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.jspecify.annotations.Nullable;

/** The frames of a range, each checked against Spark's map statuses, and all that they take. */
public final class FrameFetch {
  public interface Use {
    void accept(FrameReader decoder, FrameReader.Frame frame) throws IOException;
  }

  private final int shuffleId;
  private final ExchangeSpec spec;
  private final ReadRange range;
  private final List<Block> blocks;
  private final TaskContext task;
  private final ShuffleReadMetricsReporter reporter;
  private final FrameLedger ledger;
  private final FrameReader decoder = new FrameReader();
  private final ReadMemory memory;
  private @Nullable FrameSource source;
  private FrameSource.@Nullable Part part;
  private boolean anyFrame;
  private boolean closed;

  public FrameFetch(int shuffleId, ExchangeSpec spec, ReadRange range, TaskContext task) {
    this.shuffleId = shuffleId;
    this.spec = spec;
    this.range = range;
    this.blocks = range.blocks(shuffleId);
    this.task = task;
    this.reporter = spec.metrics().readReporter(task);
    this.ledger = new FrameLedger(blocks);
    this.memory = new ReadMemory(task);
  }

  /** Starts to fetch, unless it has, or there is nothing to. */
  public void connect() throws IOException {
    if (source == null && !blocks.isEmpty()) {
      CommitProtocol store = ExecutorRuntime.get(spec.backend());
      Generation generation = store.beginRead(shuffleId, spec, blocks);
      adopt(
          store
              .backend()
              .openSource(
                  new ReadRequest(
                      generation, range.startMap(), range.endMap(), blocks, task, reporter)));
    }
  }

  /** Passes on at most one frame, and returns false once every one has come. */
  public boolean advance(Use use) throws IOException {
    if (part != null && readFrame(part, use)) {
      return true;
    }
    connect();
    FrameSource open = source;
    part = open == null ? null : open.next();
    if (part == null) {
      ledger.requireComplete();
    }
    return part != null;
  }

  /** Has the next call open another source, unless a frame would then come twice. */
  public boolean startOver() throws IOException {
    FrameSource open = source;
    if (anyFrame || open == null) {
      return !anyFrame;
    }
    part = null;
    source = null;
    decoder.skipReadAhead();
    open.close();
    return true;
  }

  /** Tells Spark of its own buffers, and of those that hold what it has decoded. */
  public void claimMemory(long decodedBytes) {
    memory.cover(decoder.allocatedBytes() + decodedBytes);
  }

  /** Any thread may call this. */
  public synchronized void close() throws IOException {
    closed = true;
    // Not where a fetch failure is made, since Spark's own fetcher makes them too.
    if (task.fetchFailed().isDefined()
        && task.fetchFailed().get().toTaskFailedReason() instanceof FetchFailed failed
        && failed.shuffleId() == shuffleId) {
      ExecutorCounters.FETCH_FAILURES.inc();
    }
    task.taskMetrics().mergeShuffleReadMetrics();
    memory.close();
    decoder.close();
    if (source != null) {
      source.close();
    }
  }

  private synchronized void adopt(FrameSource opened) throws IOException {
    source = opened;
    if (closed) {
      opened.close();
    }
  }

  private boolean readFrame(FrameSource.Part from, Use use) throws LostOutputException {
    try {
      FrameReader.Frame frame = decoder.next(from.frames());
      if (frame == null) {
        return false;
      }
      anyFrame = true;
      ledger.record(frame.header(), from.origin());
      long start = System.nanoTime();
      use.accept(decoder, frame);
      reporter.incRecordsRead(frame.header().rows());
      spec.metrics().decodeTime().add(System.nanoTime() - start);
      return true;
    } catch (LostOutputException e) {
      throw e;
    } catch (IOException e) {
      throw new LostOutputException(from.origin(), String.valueOf(e.getMessage()), e);
    }
  }
}
