package dev.faro.sql.exchange;

import dev.faro.config.ExecutorClassPath;
import dev.faro.config.FallbackReason;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.config.SparkSecurity;
import dev.faro.exchange.ExchangeOptions;
import dev.faro.runtime.DriverRuntime;
import dev.faro.runtime.FallbackPolicy;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.Pipelining;
import dev.faro.spi.ShuffleBackend;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.SessionSettings;
import dev.faro.sql.safety.DeterministicOutput;
import dev.faro.util.Warnings;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroOpaqueExchangeExec;
import org.apache.spark.sql.faro.FaroShuffleExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * This rule replaces each {@code ShuffleExchangeExec} that Faro supports with Faro's columnar
 * exchange, and tags the others with the reason.
 *
 * <p>It runs twice under AQE, which fixes the shape of a stage after the first run. The tag keeps
 * the second run from deciding differently, even if settings changed in between.
 */
public final class ReplaceExchanges extends Rule<SparkPlan> {
  /** This tag says why an exchange is not written as columns. */
  public static final TreeNodeTag<FallbackReason> DECLINED = new TreeNodeTag<>("faro.declined");

  private static final FallbackReason TURNED_OFF =
      new FallbackReason(
          "Faro was turned off",
          Settings.ENABLED.key() + " is false",
          "Remove %s, or set it to true.".formatted(Settings.ENABLED.key()));

  private final SparkContext spark;
  private final Warnings warnings;

  public ReplaceExchanges(SparkContext spark, Warnings warnings) {
    this.spark = spark;
    this.warnings = warnings;
  }

  /**
   * The runtime is looked up on each call, because a session builder keeps its rules for its next
   * SparkContext, which may run without Faro.
   */
  @Override
  public SparkPlan apply(SparkPlan plan) {
    return DriverRuntime.of(spark)
        .map(runtime -> plan.transformUp(Scala.total(node -> replace(node, runtime))))
        .orElse(plan);
  }

  private SparkPlan replace(SparkPlan node, DriverRuntime runtime) {
    boolean decided = node instanceof FaroShuffleExec || node.getTagValue(DECLINED).isDefined();
    return node instanceof ShuffleExchangeExec exchange && !decided
        ? decide(exchange, runtime, SQLConf.get())
        : node;
  }

  private SparkPlan decide(ShuffleExchangeExec exchange, DriverRuntime runtime, SQLConf session) {
    Setting.Source settings = SessionSettings.of(session, runtime.conf());

    if (Pipelining.isPipelined(exchange) || readsInRealTime(exchange)) {
      // This is not a fallback. Spark allows no other exchange node in a Real-Time Mode plan, and
      // Faro's pipelined shuffle manager can carry the shuffle.
      return exchange;
    }
    if (!Settings.ENABLED.from(settings)) {
      return decline(exchange, TURNED_OFF, runtime, settings);
    }
    boolean strict = Settings.STRICT.from(settings);
    ShuffleBackend backend = runtime.backends().select(settings, runtime.conf());
    Optional<FallbackReason> reason =
        ExchangeSupport.fallbackReason(exchange, backend, runtime.conf());
    if (reason.isEmpty() && !strict) {
      reason = ColumnLimit.fallbackReason(exchange.schema(), backend, settings, runtime.conf());
    }
    if (reason.isPresent()) {
      warnings.warn(
          new FallbackPolicy(runtime.conf()).declineExchange(backend, reason.get(), strict));
      return decline(exchange, reason.get(), runtime, settings);
    }
    ExecutorClassPath.requireInSession(runtime.conf());
    FaroExchangeExec replacement =
        new FaroExchangeExec(
            exchange.outputPartitioning(),
            exchange.child(),
            exchange.shuffleOrigin(),
            exchange.advisoryPartitionSize(),
            PlannedExchange.of(
                exchange,
                backend.name(),
                strict,
                SparkSecurity.sealsFrames(runtime.conf()),
                ExchangeOptions.from(settings),
                session));
    // A later rule could not do this: Spark keeps a child if its replacement equals it.
    return replacement.decision().sortsBeforeRouting()
        ? Rewrite.ROUND_ROBIN.apply(replacement, settings, same -> withoutNeedlessSort(replacement))
        : replacement;
  }

  /** Spark sorts only so that another attempt of a task sends each row to the same partition. */
  private static SparkPlan withoutNeedlessSort(FaroExchangeExec roundRobin) {
    return Declines.of(Rewrite.ROUND_ROBIN, roundRobin)
            .unless(
                () -> DeterministicOutput.hasSameOrder(roundRobin.child()),
                "another attempt of a task could get its rows in another order")
            .isAccepted()
        ? roundRobin.copyWith(
            roundRobin.child(), ((PlannedExchange) roundRobin.decision()).withoutSort())
        : roundRobin;
  }

  /**
   * Whether the plan has a Real-Time Mode scan. Spark marks the exchanges above one as pipelined
   * only after this rule has run.
   */
  private static boolean readsInRealTime(SparkPlan plan) {
    return plan.exists(node -> node.getClass().getName().endsWith(".RealTimeStreamScanExec"));
  }

  private static SparkPlan decline(
      ShuffleExchangeExec exchange,
      FallbackReason reason,
      DriverRuntime runtime,
      Setting.Source settings) {
    SparkPlan declined = exchange;
    FallbackPolicy policy = new FallbackPolicy(runtime.conf());
    if (policy.sendsOpaqueFrames()) {
      ShuffleBackend backend = runtime.backends().select(settings, runtime.conf());
      if (policy.sendsOpaqueFramesTo(backend)) {
        String label =
            backend.name() + (SparkSecurity.sealsFrames(runtime.conf()) ? ", sealed" : "");
        declined =
            new FaroOpaqueExchangeExec(
                exchange.outputPartitioning(),
                exchange.child(),
                exchange.shuffleOrigin(),
                exchange.advisoryPartitionSize(),
                label);
        declined.copyTagsFrom(exchange);
      }
    }
    declined.setTagValue(DECLINED, reason);
    return declined;
  }
}
