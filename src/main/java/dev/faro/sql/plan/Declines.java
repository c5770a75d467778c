package dev.faro.sql.plan;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Checks a rule's requirements in order, and tells the user which one made the rule leave a node to
 * Spark. {@code EXPLAIN FORMATTED} and the SQL tab's details show the reason with the first of
 * Faro's exchanges at or below the node. A rule uses it only on nodes of the kind that it rewrites:
 *
 * <pre>{@code
 * boolean fits =
 *     Declines.of(Rewrite.SORT, sort)
 *         .unless(() -> hasOnlyColumnsAsKeys(sort), "a sort key is computed")
 *         .unless(() -> hasNoCollatedKey(sort), "a sort key has a collation")
 *         .isAccepted();
 * }</pre>
 */
public final class Declines {
  private final Rewrite rewrite;
  private final SparkPlan node;
  private boolean accepted = true;

  private Declines(Rewrite rewrite, SparkPlan node) {
    this.rewrite = rewrite;
    this.node = node;
  }

  public static Declines of(Rewrite rewrite, SparkPlan node) {
    return new Declines(rewrite, node);
  }

  /**
   * Declines the node if the requirement is false. No later requirement is then evaluated.
   *
   * @param reason a clause that can follow "because", and that holds none of the user's text
   */
  public Declines unless(BooleanSupplier requirement, String reason) {
    return ifPresent(() -> requirement.getAsBoolean() ? Optional.empty() : Optional.of(reason));
  }

  /** Declines the node if an analysis finds a reason. No later requirement is then evaluated. */
  public Declines ifPresent(Supplier<Optional<String>> analysis) {
    if (accepted) {
      analysis.get().ifPresent(this::because);
    }
    return this;
  }

  /** Declines the node. */
  public void because(String reason) {
    accepted = false;
    FaroExchanges.firstIn(node)
        .ifPresent(
            exchange ->
                exchange.decision().remarks().addDecline(rewrite.nodeName + " because " + reason));
  }

  /** Whether the node has met every requirement so far. */
  public boolean isAccepted() {
    return accepted;
  }
}
