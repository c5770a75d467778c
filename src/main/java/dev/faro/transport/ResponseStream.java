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
 * The bytes of one call. It ends only if the server said that it was complete; anything else is an
 * error. One thread reads, and any may close it.
 */
public final class ResponseStream extends InputStream {
  static final int WINDOW_BYTES = 1 << 20;

  /** The window, the five chunks that Flight asks for ahead, and the one being read. */
  public static final int MAX_BUFFERED_BYTES = WINDOW_BYTES + 6 * ResponseBody.CHUNK_BYTES;

  private static final long CHECK_MILLIS = 100;
  private static final long NOT_WAITING = Long.MIN_VALUE;

  private final FlightStream stream;
  private final String server;
  private final ReadTimeouts patience;
  private final Executor closer;
  private final Runnable onBrokenConnection;
  private final Future<?> watch;
  private final AtomicReference<@Nullable String> cancellation = new AtomicReference<>();
  private volatile long waitingSince = NOT_WAITING;
  private @Nullable ArrowBuf chunk;
  private boolean endWasLost;

  ResponseStream(
      FlightStream stream,
      String server,
      ReadTimeouts patience,
      ScheduledExecutorService timer,
      Executor closer,
      Runnable onBrokenConnection) {
    this.stream = stream;
    this.server = server;
    this.patience = patience;
    this.closer = closer;
    this.onBrokenConnection = onBrokenConnection;
    // Flight's wait has no time limit, and ends early only if the call is cancelled.
    this.watch =
        timer.scheduleWithFixedDelay(
            this::check, CHECK_MILLIS, CHECK_MILLIS, TimeUnit.MILLISECONDS);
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
    watch.cancel(false);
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
        endWasLost |= lostTheEnd(e);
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
   * Flight takes the mark of a call's end from its queue, and puts it back. An interrupt in between
   * loses it, and closing the stream would then wait for it for ever.
   */
  private static boolean lostTheEnd(RuntimeException failure) {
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

  private void check() {
    long since = waitingSince;
    if (patience.abandoned().getAsBoolean()) {
      cancel("the read was abandoned");
    } else if (since != NOT_WAITING
        && patience.silence().minusNanos(System.nanoTime() - since).isNegative()) {
      onBrokenConnection.run();
      cancel(
          "the Flight server at %s sent nothing for %d ms"
              .formatted(server, patience.silence().toMillis()));
    }
  }

  private void cancel(String reason) {
    if (cancellation.compareAndSet(null, reason)) {
      stream.cancel(reason, null);
      try {
        closer.execute(this::release);
      } catch (RejectedExecutionException stopping) {
        // The executor is ending, and its memory with it.
      }
    }
  }

  /** Not on the caller's thread: this waits for the reader, and fails if it is interrupted. */
  private synchronized void release() {
    try {
      // A stream that has reached its end holds only its latest chunk.
      AutoCloseables.close(endWasLost ? stream.getLatestMetadata() : stream);
    } catch (Exception expected) {
      // Closing frees every buffer, and then throws the error that ended the call.
    }
  }
}
