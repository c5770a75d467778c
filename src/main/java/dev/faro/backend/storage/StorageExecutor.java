package dev.faro.backend.storage;

import dev.faro.config.MergeMode;
import dev.faro.config.Settings;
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

/** What an executor's tasks share of the store. */
final class StorageExecutor implements BackendExecutor {
  /** What is known of the merge for one attempt of a reduce stage. */
  private record Merge(int stageId, int stageAttempt, List<CompactedObject> objects) {}

  private final SparkEnv env;
  private final UserGroupInformation user;
  private final MergeMode mergeMode;
  private final long readBudget;
  private final RetryingCalls calls;
  private final ObjectReader reader;
  private final Map<Integer, Merge> merges = new ConcurrentHashMap<>();
  private final Map<Integer, PrefetchPolicy> readAheads = new ConcurrentHashMap<>();
  private final Map<ObjectPaths, ReadCoordinatorClient> drivers = new ConcurrentHashMap<>();
  private volatile boolean mountChecked;

  /** Any generation says which driver to ask how the store is reached. */
  private volatile @Nullable Generation latestGeneration;

  private @Nullable ObjectStore store;

  StorageExecutor(SparkEnv env, UserGroupInformation user) {
    SparkConf conf = env.conf();
    this.env = env;
    this.user = user;
    this.mergeMode = Settings.STORAGE_MERGE.from(conf);
    // Spark's fetcher holds as much, but off the heap.
    this.readBudget =
        Math.min(
            (Long) conf.get(package$.MODULE$.REDUCER_MAX_SIZE_IN_FLIGHT()) << 20,
            Runtime.getRuntime().maxMemory() / 32);
    this.calls = new RetryingCalls(Settings.STORAGE_TIMEOUT.from(conf));
    this.reader = new ObjectReader(this::store, calls);
  }

  @Override
  public FrameSink openSink(
      Generation generation, MapAttempt attempt, long maxBytesInFlight, TaskContext task)
      throws IOException {
    latestGeneration = generation;
    ObjectPaths keys = ObjectPaths.of(generation);
    if (!mountChecked) {
      SharedMountCheck.require(keys);
      mountChecked = true;
    }
    return newSink(keys.map(generation.id(), attempt), generation, task, new RequestCounter());
  }

  @Override
  public FrameSource openSource(ReadRequest request) {
    latestGeneration = request.generation();
    return new ObjectSource(request, this);
  }

  @Override
  public void forget(int generationId) {
    reader.forget(generationId);
    merges.remove(generationId);
    readAheads.remove(generationId);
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
    return readAheads
        .computeIfAbsent(request.generation().id(), id -> new PrefetchPolicy())
        .pageBytes(request.task().stageId(), partitions.getMin(), partitions.getMax() + 1, objects);
  }

  /** The merged objects that this read may use, once the merge is over. */
  List<CompactedObject> mergedFor(ReadRequest request, RequestCounter requests) {
    Generation generation = request.generation();
    TaskContext task = request.task();
    boolean allMaps = request.endMap() - request.startMap() == generation.maps();
    if (!allMaps
        || !CompactionGroup.isWorthwhile(mergeMode, generation.maps(), task.numPartitions())) {
      return List.of();
    }
    Merge merge = merges.get(generation.id());
    if (merge == null
        || merge.stageId != task.stageId()
        || merge.stageAttempt != task.stageAttemptNumber()) {
      merge =
          new Merge(
              task.stageId(),
              task.stageAttemptNumber(),
              driver(generation).joinMerge(request, new Compactor(this, request, requests)));
      merges.put(generation.id(), merge);
    }
    return merge.objects;
  }

  ReadCoordinatorClient driver(Generation generation) {
    return drivers.computeIfAbsent(
        ObjectPaths.of(generation),
        keys ->
            new ReadCoordinatorClient(
                RpcUtils.makeDriverRef(
                    ReadCoordinator.endpointName(keys), env.conf(), env.rpcEnv())));
  }

  /** Opened by the first request, on its thread, since a connector may go to the network. */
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
