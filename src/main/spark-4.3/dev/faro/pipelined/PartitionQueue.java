package dev.faro.pipelined;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The frames of an executor's producers for one consumer, until it takes them. */
final class PartitionQueue implements FrameQueue {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Entry(byte[] frame, InFlightBytes budget) {}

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
   * Never waits. A consumer leaves early only by failing, and Spark then ends the job with its
   * error, so frames for it are dropped rather than made a second error.
   */
  void add(byte[] frame, InFlightBytes budget) {
    synchronized (this) {
      if (closed || failure != null) {
        return;
      }
      budget.hold(frame.length);
      entries.add(new Entry(frame, budget));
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
    entry.budget.release(entry.frame.length);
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
