package dev.faro.backend.storage;

import dev.faro.backend.common.ClientThreads;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.spi.BackendDriver;
import dev.faro.util.ListEndpoint;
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

/** Holds the application's lease, deletes what it no longer needs, and sweeps for the dead. */
final class StorageDriver implements BackendDriver {
  private static final Logger LOG = LoggerFactory.getLogger(StorageDriver.class);
  private static final Duration SILENCE_AT_STOP = Duration.ofSeconds(10);

  private final SparkContext spark =
      Scala.optional(SparkContext$.MODULE$.getActive()).orElseThrow();
  private final ThreadFactory threads =
      ClientThreads.named("faro-storage-driver", Utils.getContextOrSparkClassLoader());

  /** Two threads, so that a long sweep delays no renewal. */
  private final ScheduledExecutorService background = Executors.newScheduledThreadPool(2, threads);

  private final ObjectStore store;
  private final Duration timeout;
  private final RetryingCalls calls;
  private final ObjectPaths keys;
  private final Lease lease;
  private final ReadCoordinator reads;
  private final RpcEndpointRef endpoint;
  private final Map<Integer, List<Path>> foldersOfGeneration = new ConcurrentHashMap<>();
  private final Set<Path> topFolders = ConcurrentHashMap.newKeySet();

  @SuppressWarnings("FutureReturnValueIgnored") // Both log their own failures.
  StorageDriver(SparkConf conf, UserGroupInformation user) {
    try {
      store = ObjectStore.openAs(user, conf);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    timeout = Settings.STORAGE_TIMEOUT.from(conf);
    calls = new RetryingCalls(timeout);
    keys = ObjectPaths.forNewApplication(store.root(), Settings.STORAGE_LEASE.from(conf));
    lease = new Lease(store, keys, timeout);
    reads = new ReadCoordinator(spark.env(), store, calls, keys);
    endpoint =
        ListEndpoint.start(spark.env().rpcEnv(), ReadCoordinator.endpointName(keys), reads::answer);
    spark.listenerBus().addToManagementQueue(reads);
    long interval = Lease.interval(keys).toMillis();
    background.scheduleWithFixedDelay(
        lease::renewOrWarn, interval, interval, TimeUnit.MILLISECONDS);
    background.scheduleWithFixedDelay(
        this::sweep, 0, keys.leaseTime().toMillis(), TimeUnit.MILLISECONDS);
    LOG.info(
        "The objects of {} are named {} under {}",
        spark.applicationId(),
        keys.application(),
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

  /** A store that is slow is throttling, and that is a reason to wait. */
  @Override
  public boolean hasStandby() {
    return true;
  }

  @Override
  public String endpoint() {
    return store.root().toString();
  }

  /** The lease comes before any object, so that no sweep finds one without the other. */
  @Override
  public Map<String, String> register(int generationId, int maps, int partitions) {
    Optional<String> outage = outage();
    if (outage.isPresent()) {
      throw new IllegalStateException(endpoint() + " " + outage.get());
    }
    List<Path> folders = keys.folders(generationId, maps);
    foldersOfGeneration.put(generationId, folders);
    folders.forEach(folder -> topFolders.add(folder.getParent()));
    return keys.toProperties();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // What is left goes when the application ends.
  public void remove(int generationId) {
    reads.forget(generationId);
    delete(
        Objects.requireNonNullElse(foldersOfGeneration.remove(generationId), List.of()),
        calls,
        () -> 0);
  }

  /** If the objects cannot be deleted, the lease stays, and a later sweep ends the work. */
  @Override
  public void close() {
    // Not interrupted: a renewal that was cut off could land after its lease is deleted.
    background.shutdown();
    spark.removeSparkListener(reads);
    spark.env().rpcEnv().stop(endpoint);
    try {
      deleteEverything();
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("Objects of {} stay until a sweep: {}", keys.application(), e.toString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    background.shutdownNow();
    calls.close();
    store.close();
  }

  /**
   * A dead store must not hold up the exit, but deleting many objects takes long and reports no
   * progress. So the wait lasts for as long as the store answers other requests.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Only the answers that come are counted.
  private void deleteEverything()
      throws ExecutionException, InterruptedException, TimeoutException {
    AtomicLong answers = new AtomicLong();
    ScheduledExecutorService prober = Executors.newSingleThreadScheduledExecutor(threads);
    try (RetryingCalls impatient = new RetryingCalls(SILENCE_AT_STOP)) {
      prober.scheduleWithFixedDelay(
          () ->
              impatient.read(0, () -> store.status(keys.lease())).thenRun(answers::incrementAndGet),
          1,
          1,
          TimeUnit.SECONDS);
      delete(topFolders, impatient, answers::get).get(timeout.toMillis(), TimeUnit.MILLISECONDS);
      IncompleteUploads.abort(store, topFolders);
      impatient
          .change(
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
                    through.change(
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
      new OrphanSweeper(store, keys).run(length -> Thread.sleep(length.toMillis()));
    } catch (IOException | RuntimeException e) {
      if (!background.isShutdown()) {
        LOG.warn("Could not look for the objects of dead applications: {}", e.toString());
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }
}
