package dev.faro.sql.runtimefilter;

import dev.faro.shim.Scala;
import dev.faro.util.Abandoned;
import dev.faro.util.Thresholds;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.faro.Gate;
import org.apache.spark.sql.faro.Gates;
import org.jspecify.annotations.Nullable;

/**
 * The filter of one scan. AQE plans a query again after each stage, so several plans may each offer
 * their own node for the other side's keys. The first to have them serves.
 */
public final class RuntimeFilter implements Gates {
  private static final long serialVersionUID = 1L;

  /** A task stops looking once so many rows in turn have nearly all passed. */
  private static final int TRIAL_ROWS = Thresholds.of(1 << 18, 16);

  private static final int MIN_DROPPED = TRIAL_ROWS / 16;

  private final transient List<Expression> joinKeys;
  private final transient Set<KeyCollector> offers = ConcurrentHashMap.newKeySet();
  private final transient CompletableFuture<FilterOutcome> settled = new CompletableFuture<>();
  private final transient Duration maxWait;
  private final String source;
  private final boolean probesEveryRow;
  private transient volatile @Nullable KeyCollector latestOffer;

  /** Set before its stage starts, and so the same for every attempt of every task. */
  private volatile @Nullable Broadcast<long[]> filter;

  private volatile @Nullable NoFilterReason whyNotApplied;

  /**
   * The keys of both sides are what later plans know it by.
   *
   * @param probesEveryRow whether its tasks must go on probing, however few rows they drop
   */
  public RuntimeFilter(
      List<Expression> ownKeys,
      List<Expression> otherKeys,
      boolean probesEveryRow,
      Duration maxWait) {
    this.joinKeys = canonical(ownKeys, otherKeys);
    this.source = otherKeys.toString();
    this.probesEveryRow = probesEveryRow;
    this.maxWait = maxWait;
  }

  public boolean isFor(List<Expression> ownKeys, List<Expression> otherKeys) {
    return joinKeys.equals(canonical(ownKeys, otherKeys));
  }

  /** Whether this is its join, above which its work leaves no trace. */
  public boolean endsAt(BaseJoinExec join) {
    return canonical(Scala.list(join.leftKeys()), Scala.list(join.rightKeys()))
        .containsAll(joinKeys);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The step cannot fail.
  public void offer(KeyCollector keys) {
    offers.add(keys);
    latestOffer = keys;
    keys.outcome().thenAccept(settled::complete);
  }

  public boolean awaits(KeyCollector keys) {
    return isPending() && offers.contains(keys);
  }

  public boolean isPending() {
    return !settled.isDone();
  }

  /** Lets its stage run without a filter, unless it has one. */
  public void release(NoFilterReason why) {
    settled.complete(new FilterOutcome.Missing(why));
  }

  @Override
  public String label() {
    NoFilterReason why = whyNotApplied;
    return "in " + source + (why == null ? "" : ", not applied because " + why.reason);
  }

  @Override
  public Gate open(SQLMetric dropped) {
    Broadcast<long[]> words = filter;
    return new Probe(
        words == null ? null : new BloomFilter(words.value()), !probesEveryRow, dropped);
  }

  CompletableFuture<?> settled() {
    return settled;
  }

  Duration maxWait() {
    return maxWait;
  }

  /** Whether it waits for a stage that has failed, and that the latest plan still has. */
  boolean hasFailedSource() {
    KeyCollector keys = latestOffer;
    return isPending() && keys != null && keys.hasFailed();
  }

  /** Fixes what its tasks will do, and returns the bytes of the filter that they will hold. */
  long start(long maxBytes) {
    release(NoFilterReason.TIMED_OUT);
    FilterOutcome outcome = settled.join();
    if (outcome instanceof FilterOutcome.Ready ready && ready.bytes() <= maxBytes) {
      filter = ready.words();
      return ready.bytes();
    }
    NoFilterReason why =
        outcome instanceof FilterOutcome.Missing missing
            ? missing.why()
            : NoFilterReason.STAGE_TOO_LARGE;
    whyNotApplied = why;
    Abandoned.atLimit("FaroJoinFilter", why.reason, why.details + " The keys are " + source + ".");
    return 0;
  }

  private static List<Expression> canonical(List<Expression> own, List<Expression> other) {
    return Stream.concat(own.stream(), other.stream()).map(Expression::canonicalized).toList();
  }

  private static final class Probe implements Gate {
    private final boolean mayStop;
    private final SQLMetric dropped;
    private @Nullable BloomFilter keys;
    private int seen;
    private int droppedInTrial;

    Probe(@Nullable BloomFilter keys, boolean mayStop, SQLMetric dropped) {
      this.keys = keys;
      this.mayStop = mayStop;
      this.dropped = dropped;
    }

    @Override
    public boolean isWatching() {
      return keys != null;
    }

    @Override
    public boolean admits(int hash) {
      boolean passes = keys == null || keys.mightContain(hash);
      if (!passes) {
        dropped.add(1);
        droppedInTrial++;
      }
      if (++seen == TRIAL_ROWS) {
        if (mayStop && droppedInTrial < MIN_DROPPED) {
          keys = null;
          Abandoned.atLimit(
              "FaroJoinFilter",
              "it dropped too few rows of a task",
              "The task's other rows are not probed.");
        }
        seen = 0;
        droppedInTrial = 0;
      }
      return passes;
    }
  }
}
