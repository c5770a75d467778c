package dev.faro.transport;

import dev.faro.shaded.arrow.flight.FlightRuntimeException;
import dev.faro.shaded.arrow.flight.FlightStatusCode;
import dev.faro.shaded.arrow.flight.FlightStream;
import dev.faro.shaded.arrow.memory.ArrowBuf;
import dev.faro.shaded.arrow.util.AutoCloseables;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of one Arrow Flight call, which reads the response as an input stream.
 *
 * <p>The stream ends normally only if the server reported that the response was complete; any other
 * end is an error. One thread reads it, and any thread may close it.
 */
public final class ResponseStream extends InputStream {
  static final int WINDOW_BYTES = 1 << 20;

  /**
   * The most that one call buffers: the flow-control window, the five chunks that Flight
   * prefetches, and the chunk being read.
   */
  public static final int MAX_BUFFERED_BYTES = WINDOW_BYTES + 6 * ResponseBody.CHUNK_BYTES;

  private static final long CHECK_MILLIS = 100;
  private static final long NOT_WAITING = Long.MIN_VALUE;

  private final FlightStream stream;
  private final String server;
  private final ReadTimeouts timeouts;
  private final Executor closer;
  private final Runnable onBrokenConnection;
  private final Future<?> watchdog;
  private final AtomicReference<@Nullable String> cancellation = new AtomicReference<>();
  private volatile long waitingSince = NOT_WAITING;
  private @Nullable ArrowBuf chunk;
  private boolean endMarkerWasLost;

  ResponseStream(
      FlightStream stream,
      String server,
      ReadTimeouts timeouts,
      ScheduledExecutorService timer,
      Executor closer,
      Runnable onBrokenConnection) {
    this.stream = stream;
    this.server = server;
    this.timeouts = timeouts;
    this.closer = closer;
    this.onBrokenConnection = onBrokenConnection;
    // Flight's blocking read has no timeout, so a timer enforces one by cancelling the call.
    this.watchdog =
        timer.scheduleWithFixedDelay(
            this::cancelIfTimedOut, CHECK_MILLIS, CHECK_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public synchronized int read(byte[] target, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    ArrowBuf readable = advance();
    if (readable == null) {
      return -1;
    }
    int count = (int) Math.min(length, readable.readableBytes());
    readable.getBytes(readable.readerIndex(), target, offset, count);
    readable.readerIndex(readable.readerIndex() + count);
    return count;
  }

  @Override
  public void close() {
    watchdog.cancel(false);
    cancel("the read was closed");
  }

  private @Nullable ArrowBuf advance() throws IOException {
    requireNotCancelled();
    while (chunk == null || chunk.readableBytes() == 0) {
      waitingSince = System.nanoTime();
      try {
        if (!stream.next()) {
          return null;
        }
        chunk = stream.getLatestMetadata();
      } catch (RuntimeException e) {
        endMarkerWasLost |= lostEndMarker(e);
        requireNotCancelled();
        if (e instanceof FlightRuntimeException failed
            && failed.status().code() == FlightStatusCode.UNAVAILABLE) {
          onBrokenConnection.run();
        }
        throw new IOException("the Flight server at " + server + " failed: " + e, e);
      } finally {
        waitingSince = NOT_WAITING;
      }
    }
    return chunk;
  }

  /**
   * Whether an interrupt made Flight lose its end-of-stream marker. Flight takes that marker from
   * its queue and then puts it back. If it is interrupted in between, closing the stream would wait
   * for the marker forever.
   */
  private static boolean lostEndMarker(RuntimeException failure) {
    return failure.getCause() instanceof InterruptedException interrupt
        && Stream.of(interrupt.getStackTrace())
            .anyMatch(
                frame ->
                    frame.getClassName().equals(LinkedBlockingQueue.class.getName())
                        && frame.getMethodName().equals("put"));
  }

  private void requireNotCancelled() throws IOException {
    String reason = cancellation.get();
    if (reason != null) {
      throw new IOException(reason);
    }
  }

  private void cancelIfTimedOut() {
    long since = waitingSince;
    if (timeouts.cancelled().getAsBoolean()) {
      cancel("the read was abandoned");
    } else if (since != NOT_WAITING
        && timeouts.idleTimeout().minusNanos(System.nanoTime() - since).isNegative()) {
      onBrokenConnection.run();
      cancel(
          "the Flight server at %s sent nothing for %d ms"
              .formatted(server, timeouts.idleTimeout().toMillis()));
    }
  }

  private void cancel(String reason) {
    if (cancellation.compareAndSet(null, reason)) {
      stream.cancel(reason, null);
      try {
        closer.execute(this::release);
      } catch (RejectedExecutionException stopping) {
        // The executor is shutting down, which frees the stream's memory anyway.
      }
    }
  }

  /**
   * Frees the stream's buffers. This runs on another thread than the caller of {@link #close},
   * because it waits for the reader and fails if it is interrupted.
   */
  private synchronized void release() {
    try {
      // Without its end marker the stream cannot be closed, but it then holds only its latest
      // chunk.
      AutoCloseables.close(endMarkerWasLost ? stream.getLatestMetadata() : stream);
    } catch (Exception expected) {
      // Closing frees every buffer, and then throws the error that ended the call.
    }
  }
}
