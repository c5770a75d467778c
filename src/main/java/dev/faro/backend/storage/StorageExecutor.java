package dev.faro.backend.storage;

import dev.faro.config.MergeMode;
import dev.faro.config.Settings;
import dev.faro.memory.HeapBudget;
import dev.faro.shim.Scala;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.Block;
import dev.faro.spi.FrameSink;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.spi.ReadRequest;
import java.io.IOException;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.util.RpcUtils;
import org.jspecify.annotations.Nullable;

/**
 * The executor side of the {@code storage} backend, which holds the connection to the store and the
 * caches that the executor's tasks share.
 */
final class StorageExecutor implements BackendExecutor {
  /** The result of a shuffle's compaction, cached for one attempt of a reduce stage. */
  private record Compaction(int stageId, int stageAttempt, List<CompactedObject> objects) {}

  private final SparkEnv env;
  private final UserGroupInformation user;
  private final MergeMode compactionMode;
  private final long readBudget;
  private final RetryingCalls calls;
  private final ObjectReader reader;
  private final Map<Integer, Compaction> compactions = new ConcurrentHashMap<>();
  private final Map<Integer, PrefetchPolicy> prefetchPolicies = new ConcurrentHashMap<>();
  private final Map<ObjectPaths, ReadCoordinatorClient> drivers = new ConcurrentHashMap<>();
  private volatile boolean mountChecked;

  /**
   * The generation of the latest task. Any generation identifies the driver that has the store's
   * Hadoop settings.
   */
  private volatile @Nullable Generation latestGeneration;

  private @Nullable ObjectStore store;

  StorageExecutor(SparkEnv env, UserGroupInformation user) {
    SparkConf conf = env.conf();
    this.env = env;
    this.user = user;
    this.compactionMode = Settings.STORAGE_MERGE.from(conf);
    // Spark's fetcher buffers maxSizeInFlight too, but off the heap, so this is also limited by the
    // heap's size.
    this.readBudget =
        Math.min(
            (Long) conf.get(package$.MODULE$.REDUCER_MAX_SIZE_IN_FLIGHT()) << 20,
            HeapBudget.STORAGE_PREFETCH.bytes());
    this.calls = new RetryingCalls(Settings.STORAGE_TIMEOUT.from(conf));
    this.reader = new ObjectReader(this::store, calls);
  }

  @Override
  public FrameSink openSink(
      Generation generation, MapAttempt attempt, long maxBytesInFlight, TaskContext task)
      throws IOException {
    latestGeneration = generation;
    ObjectPaths paths = ObjectPaths.of(generation);
    if (!mountChecked) {
      SharedMountCheck.require(paths);
      mountChecked = true;
    }
    return newSink(paths.map(generation.id(), attempt), generation, task, new RequestCounter());
  }

  @Override
  public FrameSource openSource(ReadRequest request) {
    latestGeneration = request.generation();
    return new ObjectSource(request, this);
  }

  @Override
  public void forget(int generationId) {
    reader.forget(generationId);
    compactions.remove(generationId);
    prefetchPolicies.remove(generationId);
  }

  @Override
  public synchronized void close() {
    calls.close();
    if (store != null) {
      store.close();
    }
  }

  ObjectSink newSink(Path path, Generation generation, TaskContext task, RequestCounter requests)
      throws IOException {
    return new ObjectSink(this::store, calls, path, generation.partitions(), task, requests);
  }

  RangeFetcher fetch(
      List<ObjectRange> ranges, int pageBytes, TaskContext task, RequestCounter requests) {
    return new RangeFetcher(ranges, reader, readBudget, pageBytes, task, requests);
  }

  int pageBytes(ReadRequest request, int objects) {
    IntSummaryStatistics partitions =
        request.blocks().stream().mapToInt(Block::partition).summaryStatistics();
    return prefetchPolicies
        .computeIfAbsent(request.generation().id(), id -> new PrefetchPolicy())
        .pageBytes(request.task().stageId(), partitions.getMin(), partitions.getMax() + 1, objects);
  }

  /**
   * Returns the compacted objects that this read may use, after taking part in the compaction and
   * waiting for its end.
   */
  List<CompactedObject> compactedFor(ReadRequest request, RequestCounter requests) {
    Generation generation = request.generation();
    TaskContext task = request.task();
    boolean allMaps = request.endMap() - request.startMap() == generation.maps();
    if (!allMaps
        || !CompactionGroup.isWorthwhile(compactionMode, generation.maps(), task.numPartitions())) {
      return List.of();
    }
    Compaction compaction = compactions.get(generation.id());
    if (compaction == null
        || compaction.stageId != task.stageId()
        || compaction.stageAttempt != task.stageAttemptNumber()) {
      compaction =
          new Compaction(
              task.stageId(),
              task.stageAttemptNumber(),
              driver(generation).joinCompaction(request, new Compactor(this, request, requests)));
      compactions.put(generation.id(), compaction);
    }
    return compaction.objects;
  }

  ReadCoordinatorClient driver(Generation generation) {
    return drivers.computeIfAbsent(
        ObjectPaths.of(generation),
        paths ->
            new ReadCoordinatorClient(
                RpcUtils.makeDriverRef(
                    ReadCoordinator.endpointName(paths), env.conf(), env.rpcEnv())));
  }

  /**
   * Opens the store on the first request's thread, since opening a connector may use the network.
   */
  private synchronized ObjectStore store() {
    if (store == null) {
      try {
        Generation generation = Objects.requireNonNull(latestGeneration);
        store =
            ObjectStore.openAs(
                user, driver(generation).withDriversHadoopSettings(env.conf(), generation));
      } catch (IOException e) {
        throw Scala.raise(e);
      }
    }
    return store;
  }
}
