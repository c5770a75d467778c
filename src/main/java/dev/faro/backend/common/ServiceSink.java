package dev.faro.backend.common;

import dev.faro.spi.FrameSink;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.spark.TaskContext;

/**
 * Writes one map attempt's frames to a remote shuffle service, with double buffering: the task
 * fills one buffer while a client thread pushes the other.
 */
public final class ServiceSink implements FrameSink {

  private interface Call {
    void run() throws IOException;
  }

  private final Pusher pusher;
  private final ClientThreads threads;
  private final TaskContext task;

  private PushBuffer filling;
  private PushBuffer spare;
  private Future<?> running = CompletableFuture.completedFuture(true);
  private long blockedNanos;
  private long bytesInFlight;
  private boolean drained;

  public ServiceSink(Pusher pusher, int bufferBytes, ClientThreads threads, TaskContext task) {
    this.pusher = pusher;
    this.threads = threads;
    this.task = task;
    this.filling = new PushBuffer(bufferBytes);
    this.spare = new PushBuffer(bufferBytes);
  }

  @Override
  public void write(int partition, ByteBuffer frame) throws IOException {
    drained = false;
    if (!filling.hasRoomFor(frame)) {
      pushAndSwapBuffers();
    }
    if (filling.hasRoomFor(frame)) {
      filling.add(partition, frame);
      bytesInFlight += frame.remaining();
    } else {
      int offset = frame.arrayOffset() + frame.position();
      start(
          () -> {
            pusher.push(partition, frame.array(), offset, frame.remaining());
            pusher.endRun();
          });
      bytesInFlight += frame.remaining();
      awaitRunning();
    }
  }

  @Override
  public void drain() throws IOException {
    pushAndSwapBuffers();
    start(pusher::drain);
    awaitRunning();
    drained = true;
  }

  @Override
  public Optional<String> commit(MapAttempt winner) throws IOException {
    // The service does not check this, and would commit incomplete output.
    if (!drained || pusher.isReleased()) {
      throw new IllegalStateException("Only an open sink that has been drained can commit");
    }
    drained = false;
    start(() -> pusher.commit(winner));
    threads.await(running, task);
    return Optional.empty();
  }

  @Override
  public long blockedNanos() {
    return blockedNanos;
  }

  @Override
  public long bytesInFlight() {
    return bytesInFlight;
  }

  /**
   * Releases the pusher. A running call is not interrupted, since the client may mistake that for a
   * broken worker.
   */
  @Override
  public void close() {
    pusher.release();
  }

  private void pushAndSwapBuffers() throws IOException {
    if (!filling.isEmpty()) {
      PushBuffer full = filling;
      start(() -> full.emptyInto(pusher));
      filling = spare;
      spare = full;
    }
  }

  /** Starts a call once the previous one has succeeded. */
  private void start(Call call) throws IOException {
    awaitRunning();
    running =
        threads.submit(
            () -> {
              try {
                call.run();
              } finally {
                // A call that outlives the sink may have recreated the client's state for this
                // attempt, so release it again.
                if (pusher.isReleased()) {
                  pusher.release();
                }
              }
              return true;
            });
  }

  private void awaitRunning() throws IOException {
    long start = System.nanoTime();
    threads.await(running, task);
    blockedNanos += System.nanoTime() - start;
    bytesInFlight = filling.length() + pusher.unacknowledgedBytes();
  }
}
