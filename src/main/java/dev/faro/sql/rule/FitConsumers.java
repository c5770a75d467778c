package dev.faro.sql.rule;

import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroRowsExec;
import org.apache.spark.sql.faro.FaroSortExec;

/**
 * Gives an exchange's batches only to the operators that gain by them, and rows to the others. The
 * choice is the consumer's, since reuse and AQE give one exchange several.
 */
public final class FitConsumers extends Rule<SparkPlan> {
  private final SparkConf conf;

  public FitConsumers(SparkConf conf) {
    this.conf = conf;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.transformUp(
        Scala.total(node -> fit(PlainSelections.replace(ColumnSorts.replace(node, conf), conf))));
  }

  /** Whether this node is one of Faro's exchanges, or Spark's view of one. */
  static boolean readsExchange(SparkPlan node) {
    if (node instanceof AQEShuffleReadExec read) {
      return readsExchange(read.child());
    } else if (node instanceof ShuffleQueryStageExec stage) {
      return readsExchange((SparkPlan) stage.shuffle());
    }
    return node instanceof FaroExchangeExec;
  }

  static boolean givesBatches(SparkPlan node) {
    return readsExchange(node) && node.supportsColumnar();
  }

  private static SparkPlan fit(SparkPlan consumer) {
    List<SparkPlan> children = Scala.list(consumer.children());
    if (children.stream().noneMatch(FitConsumers::givesBatches) || takesBatches(consumer)) {
      return consumer;
    }
    children.replaceAll(child -> givesBatches(child) ? new FaroRowsExec(child) : child);
    SparkPlan onRows = consumer.withNewChildren(Scala.seq(children));
    // An operator that is columnar only when its input is must not become so through Faro. Its
    // other path may give other answers, as that of a union does before Spark 4.1.4 (SPARK-59141).
    return onRows.supportsColumnar() ? consumer : onRows;
  }

  private static boolean takesBatches(SparkPlan consumer) {
    if (consumer instanceof FaroExchangeExec exchange) {
      return exchange.decision().acceptsBatches();
    }
    return consumer instanceof AQEShuffleReadExec
        || consumer instanceof FaroRowsExec
        || consumer instanceof FaroSortExec
        || readsSingleValues(consumer);
  }

  /** Any other operator needs whole rows, which Faro builds faster than Spark's conversion. */
  private static boolean readsSingleValues(SparkPlan consumer) {
    return consumer instanceof CodegenSupport fused
        && !consumer.supportsColumnar()
        && !(consumer instanceof SortExec || consumer instanceof UnionExec)
        && fused.supportCodegen();
  }
}
