package dev.faro.sql.exchange;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.FaroExchanges;
import java.util.List;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroOperatorExec;
import org.apache.spark.sql.faro.FaroRowsExec;

/**
 * Decides whether each consumer of an exchange reads batches or rows, and puts {@code FaroRows}
 * below those that need rows. It is decided for each consumer, since a reused exchange has several.
 */
public final class PlanExchangeReads extends Rule<SparkPlan> {
  private final boolean onlyRowsToSpark;

  public PlanExchangeReads(boolean onlyRowsToSpark) {
    this.onlyRowsToSpark = onlyRowsToSpark;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.transformUp(Scala.total(this::fit));
  }

  /** Whether this node takes rows and batches alike, and so needs no conversion below it. */
  static boolean convertsItsOwnInput(SparkPlan node) {
    return node instanceof FaroRowsExec || node instanceof FaroOperatorExec;
  }

  static boolean givesBatches(SparkPlan node) {
    return FaroExchanges.readsExchange(node) && node.supportsColumnar();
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
        || convertsItsOwnInput(consumer)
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
