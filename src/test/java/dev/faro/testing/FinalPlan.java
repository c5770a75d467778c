package dev.faro.testing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.faro.FaroExchangeExec;

/**
 * The plan that a query ended with, subqueries included. A reused exchange counts once.
 *
 * @param shuffles how many shuffle exchanges it has, Faro's among them
 * @param faroBackends the backend of each exchange that Faro carried
 */
public record FinalPlan(String text, int shuffles, List<String> faroBackends) {
  private static final Pattern BACKEND = Pattern.compile(", backend=([^,\\s]+)");

  /** Call it after the query ran: until then adaptive execution has not settled the plan. */
  public static FinalPlan of(SparkPlan executed) {
    List<SparkPlan> nodes = nodes(executed);
    SparkPlan root =
        executed instanceof AdaptiveSparkPlanExec adaptive ? adaptive.executedPlan() : executed;
    return new FinalPlan(
        root.treeString(),
        (int) nodes.stream().filter(ShuffleExchangeLike.class::isInstance).count(),
        nodes.stream().filter(FaroExchangeExec.class::isInstance).map(FinalPlan::backend).toList());
  }

  /** Every node, including those that adaptive plans and query stages hide from their children. */
  public static List<SparkPlan> nodes(SparkPlan executed) {
    List<SparkPlan> nodes = new ArrayList<>();
    visit(executed, Collections.newSetFromMap(new IdentityHashMap<>()), nodes);
    return nodes;
  }

  public int carriedOn(String backend) {
    return Collections.frequency(faroBackends, backend);
  }

  /** Says how many exchanges Faro carried, and where. */
  public String summary() {
    List<String> places =
        faroBackends.stream()
            .distinct()
            .map(backend -> carriedOn(backend) + " on the " + backend + " backend")
            .toList();
    return "Faro carried %d of %d shuffle exchanges%s"
        .formatted(
            faroBackends.size(),
            shuffles,
            places.isEmpty() ? "" : " (" + String.join(", ", places) + ")");
  }

  private static void visit(SparkPlan node, Set<SparkPlan> seen, List<SparkPlan> nodes) {
    if (!seen.add(node)) {
      return;
    }
    nodes.add(node);
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      visit(adaptive.executedPlan(), seen, nodes);
    } else if (node instanceof QueryStageExec stage) {
      visit(stage.plan(), seen, nodes);
    } else if (node instanceof ReusedExchangeExec reused) {
      visit(reused.child(), seen, nodes);
    }
    for (var below : List.of(node.children().iterator(), node.subqueries().iterator())) {
      while (below.hasNext()) {
        visit(below.next(), seen, nodes);
      }
    }
  }

  private static String backend(SparkPlan exchange) {
    String line = exchange.simpleString(Integer.MAX_VALUE);
    Matcher matcher = BACKEND.matcher(line);
    if (!matcher.find()) {
      throw new IllegalStateException("No backend is named in: " + line);
    }
    return matcher.group(1);
  }
}
