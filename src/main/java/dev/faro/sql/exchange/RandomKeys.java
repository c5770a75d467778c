package dev.faro.sql.exchange;

import dev.faro.shim.Scala;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;

/**
 * Finds partitioning keys that come from {@code rand()} and its kind. Such a key follows a row's
 * position, so a rerun that reads its input in another order moves rows between partitions.
 */
final class RandomKeys {
  private final Set<ExprId> random = new HashSet<>();

  private RandomKeys() {}

  static boolean partition(Exchange exchange) {
    RandomKeys columns = new RandomKeys();
    columns.trace(exchange.child());
    return Scala.list(exchange.expressions()).stream().anyMatch(columns::isRandom);
  }

  /** Stops at the stage's edge: values that have crossed an exchange are stored. */
  private void trace(SparkPlan node) {
    if (node instanceof Exchange) {
      return;
    }
    Scala.list(node.children()).forEach(this::trace);
    boolean passesOn = false;
    for (Expression expression : Scala.list(node.expressions())) {
      if (isRandom(expression)) {
        if (expression instanceof Alias alias) {
          random.add(alias.exprId());
        } else if (!(expression instanceof Attribute)) {
          passesOn = true;
        }
      }
    }
    if (passesOn) {
      // A generator, an expand or a user's function: any column that it makes may be random.
      Scala.list(node.output()).stream()
          .filter(column -> !node.inputSet().contains(column))
          .forEach(column -> random.add(column.exprId()));
    }
  }

  private boolean isRandom(Expression expression) {
    return !expression.deterministic()
        || Scala.list(expression.references()).stream()
            .anyMatch(column -> random.contains(column.exprId()));
  }
}
