package dev.faro.testing;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;

/** What the nodes of a query that has run have counted. */
public final class PlanMetrics {
  private PlanMetrics() {}

  public static <T extends SparkPlan> List<T> nodes(Dataset<Row> query, Class<T> kind) {
    return FinalPlan.nodes(query.queryExecution().executedPlan()).stream()
        .filter(kind::isInstance)
        .map(kind::cast)
        .toList();
  }

  public static long sum(Dataset<Row> query, Class<? extends SparkPlan> kind, String metric) {
    return nodes(query, kind).stream()
        .mapToLong(node -> node.metrics().apply(metric).value())
        .sum();
  }
}
