package dev.faro.backend.common;

import dev.faro.spi.LostGenerationException;
import dev.faro.util.TimedCall;
import dev.faro.util.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.TaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The threads on which Faro calls the client of a remote shuffle service. Those calls cannot be
 * cancelled, so a task only waits for them, and stops waiting if it is killed.
 */
public final class ClientThreads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClientThreads.class);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);

  private final String service;
  private final ExecutorService pool;

  /** Creates the pool. The name of the service is used in error messages. */
  public ClientThreads(String service, ThreadFactory threads) {
    this.service = service;
    this.pool = Executors.newCachedThreadPool(threads);
  }

  /**
   * Returns a factory of daemon threads with this context class loader, through which a client
   * finds its own classes.
   */
  public static ThreadFactory named(String name, ClassLoader loader) {
    AtomicInteger count = new AtomicInteger();
    return work -> {
      // Inheriting thread locals would keep a finished task's properties for the thread's life.
      Thread thread = new Thread(null, work, name + "-" + count.incrementAndGet(), 0, false);
      thread.setDaemon(true);
      thread.setContextClassLoader(loader);
      return thread;
    };
  }

  /**
   * Stops a client, but waits only for a limited time. A dead service must not block the JVM's
   * exit, and a service expires the application's data by itself.
   */
  public static void stopWithin(ThreadFactory threads, Runnable stop) {
    try (TimedCall<?> stopping = new TimedCall<>(threads, Executors.callable(stop))) {
      stopping.await(STOP_LIMIT);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("The client of a remote shuffle service did not stop cleanly", e);
    }
  }

  public void requireOpen() {
    if (pool.isShutdown()) {
      throw new IllegalStateException("The executor has stopped");
    }
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }

  Future<?> submit(Callable<?> call) {
    return pool.submit(call);
  }

  void execute(Runnable work) {
    pool.execute(work);
  }

  /** Waits for a call, and throws whatever it threw. */
  void await(Future<?> call, TaskContext task) throws IOException {
    try {
      Waits.on(call, task, service);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      } else if (e.getCause() instanceof LostGenerationException lost) {
        throw lost;
      }
      throw new IOException(
          "Faro could not push to " + service + ": " + e.getCause(), e.getCause());
    }
  }
}
