package dev.faro.backend.storage;

import dev.faro.backend.common.ClientThreads;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.spi.BackendDriver;
import dev.faro.util.DriverEndpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.util.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The driver side of the {@code storage} backend. It renews the application's lease, deletes the
 * objects of removed shuffles, and cleans up after dead applications.
 */
final class StorageDriver implements BackendDriver {
  private static final Logger LOG = LoggerFactory.getLogger(StorageDriver.class);
  private static final Duration IDLE_TIMEOUT_AT_STOP = Duration.ofSeconds(10);

  private final SparkContext spark =
      Scala.optional(SparkContext$.MODULE$.getActive()).orElseThrow();
  private final ThreadFactory threads =
      ClientThreads.named("faro-storage-driver", Utils.getContextOrSparkClassLoader());

  /**
   * There are two threads, so that a long sweep for orphans does not delay a renewal of the lease.
   */
  private final ScheduledExecutorService background = Executors.newScheduledThreadPool(2, threads);

  private final ObjectStore store;
  private final Duration timeout;
  private final RetryingCalls calls;
  private final ObjectPaths paths;
  private final Lease lease;
  private final ReadCoordinator reads;
  private final RpcEndpointRef endpoint;
  private final Map<Integer, List<Path>> foldersOfGeneration = new ConcurrentHashMap<>();
  private final Set<Path> topFolders = ConcurrentHashMap.newKeySet();

  @SuppressWarnings("FutureReturnValueIgnored") // The scheduled tasks log their own failures.
  StorageDriver(SparkConf conf, UserGroupInformation user) {
    try {
      store = ObjectStore.openAs(user, conf);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    timeout = Settings.STORAGE_TIMEOUT.from(conf);
    calls = new RetryingCalls(timeout);
    paths = ObjectPaths.forNewApplication(store.root(), Settings.STORAGE_LEASE.from(conf));
    lease = new Lease(store, paths, timeout);
    reads = new ReadCoordinator(spark.env(), store, calls, paths);
    endpoint =
        DriverEndpoint.start(
            spark.env().rpcEnv(), ReadCoordinator.endpointName(paths), reads::answer);
    spark.listenerBus().addToManagementQueue(reads);
    long interval = Lease.interval(paths).toMillis();
    background.scheduleWithFixedDelay(
        lease::renewOrWarn, interval, interval, TimeUnit.MILLISECONDS);
    background.scheduleWithFixedDelay(
        this::sweep, 0, paths.leaseTime().toMillis(), TimeUnit.MILLISECONDS);
    LOG.info(
        "The objects of {} are named {} under {}",
        spark.applicationId(),
        paths.application(),
        store.root());
  }

  @Override
  public Optional<String> outage() {
    try {
      lease.requireFresh();
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("cannot be written to: " + e);
    } catch (InterruptedException e) {
      throw Scala.raise(e);
    }
  }

  /** Returns true, so that Faro keeps waiting: a slow store is throttling, and is not down. */
  @Override
  public boolean hasStandby() {
    return true;
  }

  @Override
  public String endpoint() {
    return store.root().toString();
  }

  /**
   * Registers a generation. The lease is written first, so that no sweeper finds objects without
   * their lease.
   */
  @Override
  public Map<String, String> register(int generationId, int maps, int partitions) {
    Optional<String> outage = outage();
    if (outage.isPresent()) {
      throw new IllegalStateException(endpoint() + " " + outage.get());
    }
    List<Path> folders = paths.folders(generationId, maps);
    foldersOfGeneration.put(generationId, folders);
    folders.forEach(folder -> topFolders.add(folder.getParent()));
    return paths.toProperties();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Anything left is deleted at the end.
  public void remove(int generationId) {
    reads.forget(generationId);
    delete(
        Objects.requireNonNullElse(foldersOfGeneration.remove(generationId), List.of()),
        calls,
        () -> 0);
  }

  /**
   * Deletes the application's objects. If that fails, the lease stays, and another application's
   * sweeper deletes them later.
   */
  @Override
  public void close() {
    // Do not interrupt a renewal, whose write could then arrive after the lease is deleted.
    background.shutdown();
    spark.removeSparkListener(reads);
    spark.env().rpcEnv().stop(endpoint);
    try {
      deleteEverything();
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn(
          "Could not delete the objects of {}. A later application will delete them: {}",
          paths.application(),
          e.toString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    background.shutdownNow();
    calls.close();
    store.close();
  }

  /**
   * Deletes all objects, and then the lease. A dead store must not block the exit, but deleting
   * many objects takes long and reports no progress. The wait therefore lasts, up to the storage
   * timeout, only as long as the store answers probe requests.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Only successful probes are counted.
  private void deleteEverything()
      throws ExecutionException, InterruptedException, TimeoutException {
    AtomicLong answers = new AtomicLong();
    ScheduledExecutorService prober = Executors.newSingleThreadScheduledExecutor(threads);
    try (RetryingCalls shortTimeoutCalls = new RetryingCalls(IDLE_TIMEOUT_AT_STOP)) {
      prober.scheduleWithFixedDelay(
          () ->
              shortTimeoutCalls
                  .read(0, () -> store.status(paths.lease()))
                  .thenRun(answers::incrementAndGet),
          1,
          1,
          TimeUnit.SECONDS);
      delete(topFolders, shortTimeoutCalls, answers::get)
          .get(timeout.toMillis(), TimeUnit.MILLISECONDS);
      IncompleteUploads.abort(store, topFolders);
      shortTimeoutCalls
          .runUnhedged(
              () -> {
                lease.end();
                return true;
              })
          .get();
    } finally {
      prober.shutdownNow();
    }
  }

  private CompletableFuture<Void> delete(
      Collection<Path> folders, RetryingCalls through, LongSupplier progress) {
    return CompletableFuture.allOf(
        folders.stream()
            .map(
                folder ->
                    through.runUnhedged(
                        progress,
                        () -> {
                          store.delete(folder);
                          return true;
                        }))
            .toArray(CompletableFuture<?>[]::new));
  }

  private void sweep() {
    try {
      lease.requireFresh();
      new OrphanSweeper(store, paths).run(length -> Thread.sleep(length.toMillis()));
    } catch (IOException | RuntimeException e) {
      if (!background.isShutdown()) {
        LOG.warn("Could not look for the objects of dead applications: {}", e.toString());
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }
}
