package dev.faro.sql.partialaggregate;

import dev.faro.exchange.write.WriteBufferHandle;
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
 * Decides in each task whether rows should bypass a partial aggregate, from the number of distinct
 * keys per row. It keeps counting while rows bypass it, because keys may repeat only after many
 * rows.
 *
 * @param trialRows the number of rows between two decisions
 * @param hasDeterministicOrder whether every attempt of a task gets its rows in the same order
 * @param outlet the way into the exchange's write buffer
 */
public record AggregateBypass(
    int trialRows, boolean hasDeterministicOrder, WriteBufferHandle outlet)
    implements KeyPredicateFactory {

  /** Rows start to bypass the aggregate when there are more distinct keys per row than this. */
  private static final double BYPASS_ABOVE = 0.9;

  /** All later rows are aggregated once there are fewer distinct keys per row than this. */
  private static final double AGGREGATE_BELOW = 0.5;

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
    private final DistinctCount groups = new DistinctCount();
    private final SQLMetric bypassedRows;
    private long rows;
    private int rowsUntilDecision = trialRows;
    private boolean active = true;
    private boolean aggregating = true;

    TaskDecision(SQLMetric bypassedRows) {
      this.bypassedRows = bypassedRows;
    }

    @Override
    public boolean isActive() {
      return active;
    }

    @Override
    public boolean test(int hash) {
      groups.add(hash);
      if (--rowsUntilDecision == 0) {
        decide();
      }
      return aggregating;
    }

    @Override
    public void bypass(UnsafeRow row) throws IOException {
      outlet.add(row);
      bypassedRows.add(1);
    }

    private void decide() {
      rows += trialRows;
      rowsUntilDecision = trialRows;
      double groupsPerRow = groups.estimate() / rows;
      active = groupsPerRow >= AGGREGATE_BELOW && outlet.isOpen();
      aggregating = !active || (aggregating && groupsPerRow <= BYPASS_ABOVE);
    }
  }
}
