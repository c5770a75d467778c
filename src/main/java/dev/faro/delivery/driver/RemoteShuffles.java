package dev.faro.delivery.driver;

import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.GenerationAddress;
import dev.faro.spi.BackendDriver;
import dev.faro.spi.ShuffleBackend;
import dev.faro.util.MapOutputs;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.util.ThreadUtils;
import org.jspecify.annotations.Nullable;

/**
 * Tracks, on the driver, all of an application's shuffles that are in a remote shuffle service or
 * an object store. Each is remembered for as long as its dependency is reachable, because Spark may
 * clean a shuffle and then compute it again without registering it a second time.
 */
public final class RemoteShuffles implements AutoCloseable {
  private record Entry(RemoteShuffle shuffle, WeakReference<Object> dependency) {}

  private final SparkContext spark;
  private final MapOutputTrackerMaster tracker;
  private final Map<Integer, Entry> byId = new ConcurrentHashMap<>();
  private final AtomicInteger generationIds = new AtomicInteger();
  private final ExecutorService openers = ThreadUtils.newDaemonCachedThreadPool("faro-opener");

  public RemoteShuffles(SparkContext spark) {
    this.spark = spark;
    this.tracker = (MapOutputTrackerMaster) spark.env().mapOutputTracker();
  }

  public void add(
      ShuffleDependency<?, ?, ?> dependency,
      DeliverySpec spec,
      ShuffleBackend.Storage storage,
      BackendDriver backend) {
    int id = dependency.shuffleId();
    RemoteShuffle shuffle =
        new RemoteShuffle(
            id,
            spec.maps(),
            spec.partitions(),
            backend,
            openers,
            generationIds::getAndIncrement,
            storage == ShuffleBackend.Storage.SERVICE ? () -> registeredGenerations(id) : null);
    byId.put(id, new Entry(shuffle, new WeakReference<>(dependency)));
  }

  public @Nullable RemoteShuffle find(int shuffleId) {
    Entry entry = byId.get(shuffleId);
    return entry == null ? null : entry.shuffle;
  }

  /** Deletes a shuffle's data, and forgets every shuffle that Spark can no longer use. */
  public void clean(int shuffleId) {
    byId.forEach(
        (id, entry) -> {
          boolean unused =
              entry.dependency.refersTo(null) && (id == shuffleId || !tracker.containsShuffle(id));
          if (unused) {
            byId.remove(id);
          }
          if (unused || id == shuffleId) {
            entry.shuffle.remove();
          }
        });
  }

  public void cancelStageWriting(int generationId, String reason) {
    for (Entry entry : byId.values()) {
      if (entry.shuffle.isCurrent(generationId)) {
        spark.cancelStage(entry.shuffle.latestStageId(), reason);
      }
    }
  }

  @Override
  public void close() {
    byId.clear();
    openers.shutdownNow();
  }

  private List<Integer> registeredGenerations(int shuffleId) {
    return MapOutputs.of(tracker, shuffleId).values().stream()
        .map(output -> GenerationAddress.idOf(output.location()))
        .toList();
  }
}
