package dev.faro.filter;

import dev.faro.shim.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.faro.Gate;
import org.apache.spark.sql.faro.Gates;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Gathers the hashes of one side's keys while its map stage runs, and makes them a filter. */
public final class JoinKeys implements Gates {
  private static final long serialVersionUID = 1L;

  /** How many times its even share of the keys one map may have. */
  private static final int MAX_SKEW = 8;

  private final transient SparkContext spark;
  private final transient CompletableFuture<JoinKeys> known = new CompletableFuture<>();
  private final HashAccumulator accumulator;
  private final int maxKeys;
  private final int maxKeysOfResult;
  private transient @Nullable List<int[]> hashes;
  private transient @Nullable Broadcast<BloomFilter> filter;
  private volatile String label = "";

  public JoinKeys(SparkContext spark, int maxKeys) {
    this.spark = spark;
    this.maxKeys = maxKeys;
    // Spark drops a task's result that is over this limit.
    long resultBytes = (Long) spark.conf().get(package$.MODULE$.MAX_RESULT_SIZE());
    this.maxKeysOfResult =
        (int) (resultBytes == 0 ? maxKeys : Math.min(maxKeys, resultBytes / (2 * Integer.BYTES)));
    this.accumulator = new HashAccumulator(maxKeys, this::giveUp);
    spark.register(accumulator);
  }

  @Override
  public String label() {
    return label;
  }

  @Override
  public Gate open(SQLMetric rows) {
    TaskContext task = TaskContext.get();
    Collector collector =
        new Collector(
            (int) Math.min(maxKeysOfResult, 1 + (long) MAX_SKEW * maxKeys / task.numPartitions()));
    task.addTaskCompletionListener((TaskCompletionListener) ended -> collector.report(rows));
    return collector;
  }

  /** Its stage has run, with so many maps. This is quick enough for the scheduler's thread. */
  public void finish(int maps) {
    Optional<List<int[]>> all = accumulator.take(maps);
    synchronized (this) {
      hashes = all.orElse(null);
    }
    known.complete(this);
  }

  /** Completes once there is a filter to be had, or it is clear that there will be none. */
  CompletableFuture<JoinKeys> known() {
    return known;
  }

  synchronized Optional<Broadcast<BloomFilter>> filter() {
    if (hashes != null) {
      filter = spark.broadcast(BloomFilter.of(hashes), Scala.tag(BloomFilter.class));
      hashes = null;
    }
    return Optional.ofNullable(filter);
  }

  private void giveUp() {
    label = "too many";
    known.complete(this);
  }

  private final class Collector implements Gate {
    private int[] seen = new int[0];
    private int count;
    private final int limit;

    Collector(int limit) {
      this.limit = limit;
    }

    @Override
    public boolean isWatching() {
      return count <= limit;
    }

    @Override
    public boolean admits(int hash) {
      if (count == 0 || seen[count - 1] != hash) {
        if (count == seen.length) {
          seen = Arrays.copyOf(seen, Math.min(limit + 1, 2 * count + 64));
        }
        seen[count++] = hash;
      }
      return true;
    }

    void report(SQLMetric rows) {
      if (isWatching() && accumulator.value() + count <= limit) {
        accumulator.add(Arrays.copyOf(seen, count));
        rows.add(count);
      } else {
        accumulator.overflow();
      }
    }
  }
}
