package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;

/** Builds the expression by which generated code hashes the keys of a row. */
public final class KeyHash {
  private KeyHash() {}

  /**
   * Returns the hash of Spark's hash partitioning, which is equal for keys that Spark finds equal.
   */
  public static Expression of(List<Expression> keys) {
    return ((Pmod) new HashPartitioning(Scala.seq(keys), 1).partitionIdExpression()).left();
  }
}
