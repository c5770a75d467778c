package dev.faro.delivery.read;

import dev.faro.delivery.DeliveryContext;
import dev.faro.delivery.FailureClassifier;
import dev.faro.frame.Frame;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a reduce task the frames (compressed, checksummed pieces) of its shuffle blocks, and throws
 * a fetch failure if any is lost. Every frame that Spark's map statuses announce is passed on once,
 * intact and in its block's order. One thread reads at a time.
 *
 * <p>A task may start any number of reads, and leave them unfinished. So a read releases its
 * resources when it ends, when its task ends, or when it is garbage-collected, whichever is first.
 */
public final class FrameReceiver {
  private static final Logger LOG = LoggerFactory.getLogger(FrameReceiver.class);

  /**
   * Consumes a frame that has data. An {@link IOException} from it means that the frame is damaged.
   */
  public interface Use {
    void accept(Frame frame) throws IOException;
  }

  private final DeliveryContext context;
  private final FailureClassifier failures;
  private final AtomicReference<@Nullable FrameFetch> held;
  private final Cleaner.Cleanable cleanable;
  private @Nullable IOException failure;
  private boolean ended;

  /** Starts to fetch. */
  public FrameReceiver(
      DeliveryContext context,
      ReadRange range,
      ShuffleReadMetricsReporter metrics,
      Cleaner abandoned) {
    FrameFetch fetch = new FrameFetch(context, range, metrics);
    // Neither the cleaner nor the task may refer to this object.
    AtomicReference<@Nullable FrameFetch> holder = new AtomicReference<>(fetch);
    Cleaner.Cleanable releasing = abandoned.register(this, () -> release(holder));
    TaskCompletionListener atEnd =
        completed -> {
          releasing.clean();
          // clean() does not wait for a release that the cleaner's thread has begun, and Spark
          // checks for memory leaks next.
          release(holder);
        };
    context.task().addTaskCompletionListener(atEnd);
    this.context = context;
    this.failures = context.newFailureClassifier();
    this.held = holder;
    this.cleanable = releasing;
    try {
      fetch.connect();
    } catch (IOException e) {
      recover(fetch, e);
    }
  }

  /**
   * Passes frames to {@code use} until {@code enough} is true, and returns false once the last has
   * arrived.
   */
  public boolean receive(BooleanSupplier enough, Use use) {
    if (ended) {
      return false;
    }
    FrameFetch fetch = held.get();
    // A call after a failure, or after the task has ended, must not look like the end of the data.
    if (failure != null || fetch == null) {
      throw failures.failRead(failure != null ? failure : new IOException("The task has ended"));
    }
    try {
      while (!ended && !enough.getAsBoolean()) {
        advance(fetch, use);
      }
      if (ended) {
        close();
      }
      return !ended;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Reserves execution memory for the fetch buffers and for the caller's decoded data. */
  public void claimMemory(long decodedBytes) {
    FrameFetch fetch = held.get();
    if (fetch != null) {
      fetch.claimMemory(decodedBytes);
    }
  }

  /** Ends the read early. It must not be read again. */
  public void close() {
    cleanable.clean();
  }

  private void advance(FrameFetch fetch, Use use) {
    context.task().killTaskIfInterrupted();
    try {
      ended = !fetch.advance(use);
    } catch (IOException e) {
      recover(fetch, e);
    }
  }

  private void recover(FrameFetch fetch, IOException cause) {
    try {
      if (failures.classify(cause) == FailureClassifier.Kind.RETRY && fetch.startOver()) {
        LOG.info("Waiting for the {} backend: {}", context.spec().backend(), cause.getMessage());
        return;
      }
    } catch (IOException e) {
      cause.addSuppressed(e);
    }
    failure = cause;
    throw failures.failRead(cause);
  }

  private static void release(AtomicReference<@Nullable FrameFetch> holder) {
    synchronized (holder) {
      FrameFetch fetch = holder.getAndSet(null);
      try {
        if (fetch != null) {
          fetch.close();
        }
      } catch (IOException e) {
        throw Scala.raise(e);
      }
    }
  }
}
