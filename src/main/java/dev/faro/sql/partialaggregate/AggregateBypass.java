package dev.faro.sql.partialaggregate;

import dev.faro.exchange.write.WriteBufferHandle;
import dev.faro.operator.ReductionTrial;
import dev.faro.shim.sql.RowChecksums;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.faro.BypassPredicate;
import org.apache.spark.sql.faro.FaroCombineExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.faro.KeyPredicate;
import org.apache.spark.sql.faro.KeyPredicateFactory;

/**
 * Sends the rows of each task past a partial hash aggregate while a {@link ReductionTrial} says so.
 *
 * @param trialRows the number of rows between two decisions
 * @param hasDeterministicOrder whether every attempt of a task gets its rows in the same order
 * @param outlet the way into the exchange's write buffer
 */
public record AggregateBypass(
    int trialRows, boolean hasDeterministicOrder, WriteBufferHandle outlet)
    implements KeyPredicateFactory {

  /**
   * Returns the outlet that the exchange's map tasks must open. No rows use it if there is no
   * bypass.
   */
  public static WriteBufferHandle outletInto(FaroExchangeExec exchange) {
    // Which rows bypass depends on their order, and Spark takes a new checksum for a new result.
    return atTopOf(exchange.child())
        .filter(bypass -> bypass.hasDeterministicOrder || !RowChecksums.areWanted(exchange.conf()))
        .map(AggregateBypass::outlet)
        .orElseGet(WriteBufferHandle::new);
  }

  /** Rows may bypass an aggregate only if no operator lies between it and the exchange. */
  private static Optional<AggregateBypass> atTopOf(SparkPlan node) {
    if (node instanceof FaroMergeMapsExec || node instanceof WholeStageCodegenExec) {
      return atTopOf(node.children().head());
    }
    return node instanceof HashAggregateExec aggregate
            && aggregate.child() instanceof FaroCombineExec combine
        ? Optional.of((AggregateBypass) combine.predicates())
        : Optional.empty();
  }

  @Override
  public String label() {
    return "";
  }

  @Override
  public KeyPredicate create(SQLMetric bypassedRows) {
    return new TaskDecision(bypassedRows);
  }

  private final class TaskDecision implements BypassPredicate {
    private final ReductionTrial trial = new ReductionTrial(trialRows, 1, outlet::isOpen);
    private final SQLMetric bypassedRows;

    TaskDecision(SQLMetric bypassedRows) {
      this.bypassedRows = bypassedRows;
    }

    @Override
    public boolean isActive() {
      return trial.isUndecided();
    }

    @Override
    public boolean test(int hash) {
      trial.add(hash);
      return trial.isReducing();
    }

    @Override
    public void bypass(UnsafeRow row) throws IOException {
      outlet.add(row);
      bypassedRows.add(1);
    }
  }
}
