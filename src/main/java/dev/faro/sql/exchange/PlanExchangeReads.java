package dev.faro.sql.exchange;

import dev.faro.config.Setting;
import dev.faro.shim.Scala;
import dev.faro.sql.aggregate.ReplaceFinalAggregates;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.SessionSettings;
import dev.faro.sql.select.SelectFromBatches;
import dev.faro.sql.sort.ReplaceSorts;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.faro.FaroAggregateExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroRowsExec;
import org.apache.spark.sql.faro.FaroSortExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Gives an exchange's batches only to the operators that gain by them, and rows to the others. The
 * choice is the consumer's, since reuse and AQE give one exchange several.
 */
public final class PlanExchangeReads extends Rule<SparkPlan> {
  private final SparkConf conf;
  private final boolean onlyRowsToSpark;

  public PlanExchangeReads(SparkConf conf, boolean onlyRowsToSpark) {
    this.conf = conf;
    this.onlyRowsToSpark = onlyRowsToSpark;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    Setting.Source settings = SessionSettings.of(SQLConf.get(), conf);
    return plan.transformUp(Scala.total(node -> fit(rewritten(node, settings))));
  }

  /** Whether this node is one of Faro's exchanges, or Spark's view of one. */
  public static boolean readsExchange(SparkPlan node) {
    return exchangeReadBy(node).isPresent();
  }

  public static Optional<FaroExchangeExec> exchangeReadBy(SparkPlan node) {
    if (node instanceof AQEShuffleReadExec read) {
      return exchangeReadBy(read.child());
    } else if (node instanceof ShuffleQueryStageExec stage) {
      return exchangeReadBy((SparkPlan) stage.shuffle());
    }
    return node instanceof FaroExchangeExec exchange ? Optional.of(exchange) : Optional.empty();
  }

  /** Whether this node asks an exchange's RDD for the shape that it wants. */
  static boolean readsItself(SparkPlan node) {
    return node instanceof FaroRowsExec
        || node instanceof FaroSortExec
        || node instanceof FaroAggregateExec;
  }

  static boolean givesBatches(SparkPlan node) {
    return readsExchange(node) && node.supportsColumnar();
  }

  private SparkPlan rewritten(SparkPlan node, Setting.Source settings) {
    if (node instanceof FaroExchangeExec exchange) {
      return exchange.decision().acceptsBatches()
          ? Rewrite.SELECT.apply(node, settings, SelectFromBatches::selectBelow)
          : node;
    }
    // With off-heap memory, Spark's operators have memory that columns cannot use.
    if (!node.children().exists(PlanExchangeReads::readsExchange)
        || (Boolean) conf.get(package$.MODULE$.MEMORY_OFFHEAP_ENABLED())) {
      return node;
    }
    SparkPlan sorted = Rewrite.SORT.apply(node, settings, ReplaceSorts::replace);
    return Rewrite.AGGREGATE.apply(
        sorted, settings, plan -> ReplaceFinalAggregates.replace(plan, settings));
  }

  private SparkPlan fit(SparkPlan consumer) {
    List<SparkPlan> children = Scala.list(consumer.children());
    if (children.stream().noneMatch(PlanExchangeReads::givesBatches) || takesBatches(consumer)) {
      return consumer;
    }
    children.replaceAll(child -> givesBatches(child) ? new FaroRowsExec(child) : child);
    SparkPlan onRows = consumer.withNewChildren(Scala.seq(children));
    // An operator that is columnar only when its input is must not become so through Faro. Its
    // other path may give other answers, as that of a union does before Spark 4.1.4 (SPARK-59141).
    return onRows.supportsColumnar() ? consumer : onRows;
  }

  private boolean takesBatches(SparkPlan consumer) {
    if (consumer instanceof FaroExchangeExec exchange) {
      return exchange.decision().acceptsBatches();
    }
    return consumer instanceof AQEShuffleReadExec
        || readsItself(consumer)
        || (!onlyRowsToSpark && readsSingleValues(consumer));
  }

  /** Any other operator needs whole rows, which Faro builds faster than Spark's conversion. */
  private static boolean readsSingleValues(SparkPlan consumer) {
    return consumer instanceof CodegenSupport fused
        && !consumer.supportsColumnar()
        && !(consumer instanceof SortExec || consumer instanceof UnionExec)
        && fused.supportCodegen();
  }
}
