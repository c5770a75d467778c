package dev.faro.sql.runtimefilter;

import dev.faro.shim.Scala;
import dev.faro.util.AbandonedOptimizations;
import dev.faro.util.Thresholds;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec$;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.faro.KeyPredicate;
import org.apache.spark.sql.faro.KeyPredicateFactory;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.util.RpcUtils;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.concurrent.Future;
import scala.runtime.BoxedUnit;

/**
 * Collects the key hashes of one side of a join while its map stage runs, and then broadcasts them
 * as a Bloom filter.
 */
final class KeyCollector implements KeyPredicateFactory {
  private static final long serialVersionUID = 1L;

  /** One map task may have this many times its even share of the keys, which bounds its result. */
  private static final int MAX_SKEW = 8;

  /** Any map task may have this many keys, since all of them may have the same few. */
  private static final int MIN_KEYS_OF_MAP = Thresholds.of(1 << 14, 4);

  private final transient SparkContext spark;
  private final transient CompletableFuture<FilterOutcome> outcome = new CompletableFuture<>();
  private final transient KeySet keys;
  private final transient BitSet reportedMaps = new BitSet();
  private final KeyAccumulator accumulator;
  private final int maxKeys;
  private final boolean shared;
  private final long maxReportBytes;
  private final long maxDirectReportBytes;
  private final boolean local;

  /** This becomes false once the outcome is known, so that a recomputed stage sends no keys. */
  private volatile boolean wanted = true;

  private transient volatile boolean stageFailed;
  private volatile String label = "";

  /** Each task deserializes its own copy of this class, and may read several partitions with it. */
  private transient @Nullable Collector collector;

  /**
   * @param shared whether several exchanges have this collector, and Spark is expected to run only
   *     one
   */
  KeyCollector(SparkContext spark, int maxKeys, boolean shared) {
    this.shared = shared;
    this.spark = spark;
    this.maxKeys = maxKeys;
    this.keys = new KeySet(maxKeys, maxKeys, new KeyMemory());
    // Spark fails a task whose result is over this limit, and a task may report several key sets.
    long resultBytes = (Long) spark.conf().get(package$.MODULE$.MAX_RESULT_SIZE());
    this.maxReportBytes = resultBytes == 0 ? Long.MAX_VALUE : resultBytes / 8;
    this.maxDirectReportBytes =
        Math.min(
                (Long) spark.conf().get(package$.MODULE$.TASK_MAX_DIRECT_RESULT_SIZE()),
                RpcUtils.maxMessageSizeBytes(spark.conf()))
            / 8;
    this.local = spark.isLocal();
    this.accumulator = new KeyAccumulator(this::receive);
    spark.register(accumulator);
  }

  @Override
  public String label() {
    return label;
  }

  @Override
  public KeyPredicate create(SQLMetric rows) {
    if (collector == null) {
      TaskContext task = TaskContext.get();
      long share = Math.max(MIN_KEYS_OF_MAP, (long) MAX_SKEW * maxKeys / task.numPartitions());
      Collector opened =
          new Collector(new KeySet(maxKeys, (int) Math.min(maxKeys, share), new KeyMemory()));
      if (!wanted) {
        opened.keys.abandon(NoFilterReason.NOT_COLLECTED);
      }
      task.addTaskCompletionListener(
          (TaskCompletionListener) ended -> report(opened.keys, rows, ended));
      collector = opened;
    }
    return collector;
  }

  /** Builds and broadcasts the filter when the given map stage succeeds. */
  <T> void buildFilterAfter(Future<T> stage, int maps, boolean exchangesAreReused) {
    if (shared && !exchangesAreReused) {
      // The setting has changed since planning, and each stage may have other keys.
      receive(0, KeySet.Report.of(NoFilterReason.REPLANNED));
    }
    stage.onComplete(
        result -> {
          stageFailed = result.isFailure();
          finish(maps);
          return BoxedUnit.UNIT;
        },
        // A broadcast takes too long for the scheduler's thread.
        AdaptiveSparkPlanExec$.MODULE$.executionContext());
  }

  /** The result never completes if the stage fails, since AQE then cancels the stages that wait. */
  CompletableFuture<FilterOutcome> outcome() {
    return outcome;
  }

  boolean hasFailed() {
    return stageFailed;
  }

  /**
   * The driver fetches a large result from the executor's block manager, which can fail where a
   * small result would arrive.
   */
  private long maxReportBytes(TaskContext task) {
    boolean mayBeLost = task.attemptNumber() >= 2 || (local && !hasKnownBlockManager());
    return mayBeLost ? Math.min(maxReportBytes, maxDirectReportBytes) : maxReportBytes;
  }

  /** In local mode, Spark forgets its only block manager for good after a fetch failure. */
  private static boolean hasKnownBlockManager() {
    BlockManager blocks = SparkEnv.get().blockManager();
    return blocks.master().getMemoryStatus().contains(blocks.blockManagerId());
  }

  private void report(KeySet collected, SQLMetric rows, TaskContext task) {
    KeySet.Report report;
    try {
      report = collected.report();
    } finally {
      collected.abandon(NoFilterReason.NOT_COLLECTED);
    }
    // A killed task's result is discarded, and its interrupted thread could not ask the driver.
    if (!task.isInterrupted()) {
      rows.add(collected.count());
      boolean fits = report.bytes() <= maxReportBytes(task);
      accumulator.add(fits ? report : KeySet.Report.of(NoFilterReason.RESULT_TOO_LARGE));
    }
  }

  /** A map task that reports twice only adds keys that the set already has. */
  private void receive(int map, KeySet.Report report) {
    synchronized (reportedMaps) {
      if (keys.reason() == null) {
        keys.addAll(report);
        reportedMaps.set(map);
        if (keys.reason() != null) {
          giveUp(keys.reason());
        }
      }
    }
  }

  private void finish(int maps) {
    wanted = false;
    try {
      BloomFilter filter = takeFilter(maps);
      if (filter != null) {
        long[] words = filter.words();
        outcome.complete(
            new FilterOutcome.Ready(
                spark.broadcast(words, Scala.tag(long[].class)), (long) Long.BYTES * words.length));
      }
    } catch (Exception e) {
      AbandonedOptimizations.onFailure("FaroJoinKeys", "its filter could not be broadcast", e);
    } finally {
      if (!stageFailed && !outcome.isDone()) {
        giveUp(NoFilterReason.NOT_COLLECTED);
      }
    }
  }

  /**
   * Returns null unless every map task has reported, since a partial filter would drop matching
   * rows.
   */
  private @Nullable BloomFilter takeFilter(int maps) {
    synchronized (reportedMaps) {
      boolean whole = keys.reason() == null && reportedMaps.cardinality() == maps;
      BloomFilter filter = whole && !stageFailed ? keys.toFilter() : null;
      keys.abandon(NoFilterReason.NOT_COLLECTED);
      return filter;
    }
  }

  private void giveUp(NoFilterReason why) {
    wanted = false;
    label = "abandoned because " + why.reason;
    outcome.complete(new FilterOutcome.Missing(why));
  }

  private record Collector(KeySet keys) implements KeyPredicate {
    @Override
    public boolean isActive() {
      return keys.reason() == null;
    }

    @Override
    public boolean test(int hash) {
      keys.add(hash);
      return true;
    }
  }
}
