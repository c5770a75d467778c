package dev.faro.pipelined;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Queues the frames that this executor's map tasks have written for one partition of a pipelined
 * shuffle, until that partition's reduce task takes them.
 */
final class PartitionQueue implements FrameQueue {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Entry(byte[] frame, InFlightBytes inFlight) {}

  private final Deque<Entry> entries = new ArrayDeque<>();
  private final Runnable onClose;
  private volatile @Nullable Runnable wake;
  private @Nullable String failure;
  private boolean closed;

  PartitionQueue(Runnable onClose) {
    this.onClose = onClose;
  }

  synchronized void attach(Runnable wakeConsumer) {
    if (isAttached()) {
      throw new IllegalArgumentException("The partition has had its consumer, and is not replayed");
    }
    wake = wakeConsumer;
  }

  boolean isAttached() {
    return wake != null;
  }

  /**
   * Adds a frame without blocking. If the consumer has left, the frame is dropped without a second
   * error: a consumer leaves early only by failing, and Spark then ends the job with that failure.
   */
  void add(byte[] frame, InFlightBytes inFlight) {
    synchronized (this) {
      if (closed || failure != null) {
        return;
      }
      inFlight.hold(frame.length);
      entries.add(new Entry(frame, inFlight));
    }
    wakeConsumer();
  }

  void fail(String reason) {
    synchronized (this) {
      failure = failure == null ? reason : failure;
      dropAll();
    }
    wakeConsumer();
  }

  @Override
  public synchronized byte @Nullable [] poll() throws IOException {
    if (failure != null) {
      throw new IOException(failure);
    }
    return take();
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      dropAll();
    }
    onClose.run();
  }

  private byte @Nullable [] take() {
    Entry entry = entries.poll();
    if (entry == null) {
      return null;
    }
    entry.inFlight.release(entry.frame.length);
    return entry.frame;
  }

  private void dropAll() {
    while (!entries.isEmpty()) {
      take();
    }
  }

  private void wakeConsumer() {
    Runnable consumer = wake;
    if (consumer != null) {
      consumer.run();
    }
  }
}
