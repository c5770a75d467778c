package dev.faro.sql.runtimefilter;

import dev.faro.metrics.FaroEvent;
import dev.faro.shim.Scala;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;

/** Finds the join filters without which an exchange would have more rows. */
public final class UpstreamFilters {
  private UpstreamFilters() {}

  public static List<FaroEvent.Filter> of(SparkPlan exchange) {
    Set<FaroEvent.Filter> found = new LinkedHashSet<>();
    collect(exchange, List.of(), found);
    return List.copyOf(found);
  }

  private static void collect(
      SparkPlan node, List<BaseJoinExec> joinsAbove, Set<FaroEvent.Filter> found) {
    if (node instanceof FaroJoinFilterExec gate
        && joinsAbove.stream().noneMatch(((RuntimeFilter) gate.gates())::endsAt)) {
      found.add(
          new FaroEvent.Filter(
              gate.longMetric("numOutputRows").id(), gate.longMetric("rows").id()));
    }
    List<BaseJoinExec> joins =
        node instanceof BaseJoinExec join
            ? Stream.concat(joinsAbove.stream(), Stream.of(join)).toList()
            : joinsAbove;
    List<SparkPlan> inputs =
        node instanceof ExchangeQueryStageExec stage
            ? List.of(stage.plan())
            : node instanceof ReusedExchangeExec reused
                ? List.of(reused.child())
                : Scala.list(node.children());
    inputs.forEach(input -> collect(input, joins, found));
  }
}
