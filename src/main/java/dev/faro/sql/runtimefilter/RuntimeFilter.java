package dev.faro.sql.runtimefilter;

import dev.faro.shim.Scala;
import dev.faro.util.AbandonedOptimizations;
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
import org.apache.spark.sql.faro.KeyPredicate;
import org.apache.spark.sql.faro.KeyPredicateFactory;
import org.jspecify.annotations.Nullable;

/**
 * The runtime filter of one scan: a Bloom filter of the keys on the other side of a join. AQE plans
 * the query again after each stage, so several plans may each offer a {@link KeyCollector}. The
 * filter takes the keys of the first to finish.
 */
final class RuntimeFilter implements KeyPredicateFactory {
  private static final long serialVersionUID = 1L;

  /** A task stops probing if the filter drops under 6.25% of this many consecutive rows. */
  private static final int TRIAL_ROWS = Thresholds.of(1 << 18, 16);

  private static final int MIN_DROPPED = TRIAL_ROWS / 16;

  private final transient List<Expression> joinKeys;
  private final transient Set<KeyCollector> offers = ConcurrentHashMap.newKeySet();
  private final transient CompletableFuture<FilterOutcome> resolved = new CompletableFuture<>();
  private final transient Duration maxWait;
  private final String source;
  private final boolean probesEveryRow;
  private transient volatile @Nullable KeyCollector latestOffer;
  private transient volatile @Nullable AdaptiveRun run;

  /** This is set before the stage starts, so every attempt of every task uses the same filter. */
  private volatile @Nullable Broadcast<long[]> filter;

  private volatile @Nullable NoFilterReason whyNotApplied;

  /**
   * Later AQE plans recognize the filter by the keys of both sides.
   *
   * @param probesEveryRow whether its tasks must go on probing, however few rows they drop
   */
  RuntimeFilter(
      List<Expression> ownKeys,
      List<Expression> otherKeys,
      boolean probesEveryRow,
      Duration maxWait) {
    this.joinKeys = canonical(ownKeys, otherKeys);
    this.source = otherKeys.toString();
    this.probesEveryRow = probesEveryRow;
    this.maxWait = maxWait;
  }

  boolean isFor(List<Expression> ownKeys, List<Expression> otherKeys) {
    return joinKeys.equals(canonical(ownKeys, otherKeys));
  }

  /** Whether the filter was made for this join. */
  boolean belongsTo(BaseJoinExec join) {
    return canonical(Scala.list(join.leftKeys()), Scala.list(join.rightKeys()))
        .containsAll(joinKeys);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The step cannot fail.
  void offer(KeyCollector keys) {
    offers.add(keys);
    latestOffer = keys;
    keys.outcome().thenAccept(resolved::complete);
  }

  boolean awaits(KeyCollector keys) {
    return isPending() && offers.contains(keys);
  }

  boolean isPending() {
    return !resolved.isDone();
  }

  /** Lets the stage run without a filter, unless the filter is already built. */
  void release(NoFilterReason why) {
    resolved.complete(new FilterOutcome.Missing(why));
  }

  @Override
  public String label() {
    NoFilterReason why = whyNotApplied;
    return "in " + source + (why == null ? "" : ", not applied because " + why.reason);
  }

  @Override
  public KeyPredicate create(SQLMetric dropped) {
    Broadcast<long[]> words = filter;
    return new Probe(
        words == null ? null : new BloomFilter(words.value()), !probesEveryRow, dropped);
  }

  CompletableFuture<?> resolved() {
    return resolved;
  }

  Duration maxWait() {
    return maxWait;
  }

  void setRun(AdaptiveRun run) {
    this.run = run;
  }

  /** Whether AQE no longer runs the plan that made the filter's stage, so that nothing needs it. */
  boolean isLeftBehind() {
    AdaptiveRun known = run;
    return known != null && known.hasEnded();
  }

  /** Whether the stage that collects the keys in the latest plan has failed. */
  boolean hasFailedSource() {
    KeyCollector keys = latestOffer;
    return isPending() && keys != null && keys.hasFailed();
  }

  /**
   * Decides whether the stage's tasks use the filter, and returns the bytes that they will hold.
   */
  long start(long maxBytes) {
    release(NoFilterReason.TIMED_OUT);
    FilterOutcome outcome = resolved.join();
    if (outcome instanceof FilterOutcome.Ready ready && ready.bytes() <= maxBytes) {
      filter = ready.words();
      return ready.bytes();
    }
    NoFilterReason why =
        outcome instanceof FilterOutcome.Missing missing
            ? missing.why()
            : NoFilterReason.STAGE_TOO_LARGE;
    whyNotApplied = why;
    AbandonedOptimizations.atLimit(
        "FaroJoinFilter", why.reason, why.details + " The keys are " + source + ".");
    return 0;
  }

  private static List<Expression> canonical(List<Expression> own, List<Expression> other) {
    return Stream.concat(own.stream(), other.stream()).map(Expression::canonicalized).toList();
  }

  private static final class Probe implements KeyPredicate {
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
    public boolean isActive() {
      return keys != null;
    }

    @Override
    public boolean test(int hash) {
      boolean passes = keys == null || keys.mightContain(hash);
      if (!passes) {
        dropped.add(1);
        droppedInTrial++;
      }
      if (++seen == TRIAL_ROWS) {
        if (mayStop && droppedInTrial < MIN_DROPPED) {
          keys = null;
          AbandonedOptimizations.atLimit(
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
