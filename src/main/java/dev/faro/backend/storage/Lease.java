package dev.faro.backend.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.config.Settings;
import dev.faro.util.TimedCall;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A small object that the driver rewrites regularly, as a heartbeat that stops other applications
 * from deleting its shuffle objects as orphans.
 */
final class Lease {
  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
  private static final Duration MAX_INTERVAL = Duration.ofSeconds(10);
  private static final Duration FRESH = Duration.ofMinutes(1);
  private static final byte[] CONTENT =
      "A Spark application has shuffle data beside this lease.\n".getBytes(UTF_8);

  private final ObjectStore store;
  private final ObjectPaths paths;
  private final Duration timeout;
  private final Semaphore writing = new Semaphore(1);
  private boolean ended;
  private volatile long renewedNanos = System.nanoTime() - FRESH.toNanos();

  Lease(ObjectStore store, ObjectPaths paths, Duration timeout) {
    this.store = store;
    this.paths = paths;
    this.timeout = timeout;
  }

  /**
   * Returns how often an application renews its lease. The {@link OrphanSweeper} of other
   * applications relies on this.
   */
  static Duration interval(ObjectPaths application) {
    return Collections.min(List.of(MAX_INTERVAL, application.leaseTime().dividedBy(10)));
  }

  /**
   * Renews the lease if it was not renewed recently. While the regular renewals succeed, this makes
   * no request.
   */
  void requireFresh() throws IOException, InterruptedException {
    if (System.nanoTime() - renewedNanos >= FRESH.toNanos()) {
      renew();
    }
  }

  void renewOrWarn() {
    try {
      renew();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not renew {}: {}", paths.lease(), e.toString());
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for a renewal that is under way, prevents further ones, and deletes the lease. */
  void end() throws IOException, InterruptedException {
    writing.acquire();
    ended = true;
    writing.release();
    store.delete(paths.lease());
  }

  private void renew() throws IOException, InterruptedException {
    writing.acquire();
    try {
      if (!ended) {
        write();
        renewedNanos = System.nanoTime();
      }
    } finally {
      writing.release();
    }
  }

  /** Writes the lease with a timeout, since a write that hung would block every later renewal. */
  private void write() throws IOException, InterruptedException {
    try (TimedCall<Boolean> call =
        new TimedCall<>(
            "faro-storage-lease",
            () -> {
              store.put(paths.lease(), CONTENT);
              return true;
            })) {
      call.await(timeout);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } catch (TimeoutException e) {
      throw new IOException(
          "no answer within %d s (%s)"
              .formatted(timeout.toSeconds(), Settings.STORAGE_TIMEOUT.key()),
          e);
    }
  }
}
