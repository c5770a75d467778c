package dev.faro.sql.exchange;

import dev.faro.shaded.guava.collect.Lists;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.PlanWalk;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;

/**
 * Finds partitioning keys that come from a nondeterministic expression such as {@code rand()}. Such
 * a key depends on a row's position, so a rerun that reads its input in another order moves rows
 * between partitions.
 */
final class RandomKeys {
  private final Set<ExprId> random = new HashSet<>();

  private RandomKeys() {}

  static boolean areUsedBy(Exchange exchange) {
    RandomKeys columns = new RandomKeys();
    // Values that have crossed an exchange are stored, and so do not change.
    Predicate<SparkPlan> inStage = node -> !(node instanceof Exchange);
    Lists.reverse(PlanWalk.CHILDREN.nodes(exchange.child(), inStage).filter(inStage).toList())
        .forEach(columns::trace);
    return Scala.list(exchange.expressions()).stream().anyMatch(columns::isRandom);
  }

  /** Adds the node's random output columns. Its inputs must have been traced. */
  private void trace(SparkPlan node) {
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
