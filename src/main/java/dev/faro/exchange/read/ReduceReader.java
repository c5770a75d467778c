package dev.faro.exchange.read;

import dev.faro.column.Table;
import dev.faro.delivery.Triage;
import dev.faro.delivery.read.FrameFetch;
import dev.faro.delivery.read.ReadRange;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One read of a reduce task. Small frames are decoded into one table until it is a full batch,
 * since work per batch is what would otherwise dominate at thousands of reducers.
 *
 * <p>A task may make any number of reads, and leave them unfinished. So a read lets go of
 * everything when it ends, when its task does, or when nothing refers to it, whichever is first.
 */
public final class ReduceReader {
  private static final Logger LOG = LoggerFactory.getLogger(ReduceReader.class);
  private static final Cleaner ABANDONED = Cleaner.create();

  /** A batch of long values ends early, while it is still in the cache for its consumer. */
  private static final long MAX_BATCH_BYTES = 512 << 10;

  private final ExchangeSpec spec;
  private final TaskContext task;
  private final Triage triage;
  private final AtomicReference<@Nullable FrameFetch> frames;
  private final Cleaner.Cleanable cleanable;
  private @Nullable Table table;
  private @Nullable IOException failure;
  private @Nullable ByteBuffer message;
  private boolean ended;

  ReduceReader(int shuffleId, ExchangeSpec spec, ReadRange range, TaskContext task) {
    FrameFetch reader = new FrameFetch(shuffleId, spec, range, task);
    // Neither the cleaner nor the task may refer to this object.
    AtomicReference<@Nullable FrameFetch> held = new AtomicReference<>(reader);
    Cleaner.Cleanable releasing = ABANDONED.register(this, () -> release(held.getAndSet(null)));
    task.addTaskCompletionListener((TaskCompletionListener) completed -> releasing.clean());
    this.spec = spec;
    this.task = task;
    this.triage = new Triage(shuffleId, spec.backend(), task);
    this.frames = held;
    this.cleanable = releasing;
    this.table = new Table(spec.types());
    try {
      reader.connect();
    } catch (IOException e) {
      recover(reader, e);
    }
  }

  /** The next rows, valid until the next call, or null at the end. */
  @Nullable Table next() {
    Table batch = table;
    if (batch == null) {
      return null;
    }
    batch.clear();
    int batchRows = spec.options().batchRows();
    readUntil(
        () -> batch.rows() >= batchRows || batch.usedBytes() >= MAX_BATCH_BYTES,
        (decoder, frame) -> decoder.decode(frame, batch));
    return batch.rows() > 0 ? batch : null;
  }

  /** As {@link #next}, but the next {@code arrow} frame's record batch, which is not decoded. */
  @Nullable ByteBuffer nextMessage() {
    message = null;
    readUntil(() -> message != null, (decoder, frame) -> message = decoder.arrowMessage(frame));
    return message;
  }

  /** Ends the read early. It must not be read again. */
  void close() {
    table = null;
    cleanable.clean();
  }

  ExchangeSpec spec() {
    return spec;
  }

  private void readUntil(BooleanSupplier enough, FrameFetch.Use use) {
    if (ended) {
      return;
    }
    FrameFetch reader = frames.get();
    // Asking again after a failure, or after the task, must not look like the end.
    if (failure != null || reader == null) {
      throw triage.failRead(failure != null ? failure : new IOException("The task has ended"));
    }
    try {
      while (!ended && !enough.getAsBoolean()) {
        advance(reader, use);
      }
      if (ended) {
        close();
      } else if (table != null) {
        reader.claimMemory(table.allocatedBytes());
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private void advance(FrameFetch reader, FrameFetch.Use use) {
    task.killTaskIfInterrupted();
    try {
      ended = !reader.advance(use);
    } catch (IOException e) {
      recover(reader, e);
    }
  }

  private void recover(FrameFetch reader, IOException cause) {
    try {
      if (triage.meaningOf(cause) == Triage.Meaning.RETRY && reader.startOver()) {
        LOG.info("Waiting for the {} backend: {}", spec.backend(), cause.getMessage());
        return;
      }
    } catch (IOException e) {
      cause.addSuppressed(e);
    }
    failure = cause;
    throw triage.failRead(cause);
  }

  private static void release(@Nullable FrameFetch reader) {
    try {
      if (reader != null) {
        reader.close();
      }
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }
}
