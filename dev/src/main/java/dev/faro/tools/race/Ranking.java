package dev.faro.tools.race;

import dev.faro.shim.Scala;
import dev.faro.testing.Answer;
import dev.faro.testing.Reflect;
import dev.faro.testing.RowDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import scala.Option;

/**
 * Every answer that a query allows. SQL leaves open the order of rows whose sort keys tie, and so
 * which of them a LIMIT keeps.
 *
 * @param ties the rows of the query without its top-level LIMIT, in order, grouped by sort key
 */
public record Ranking(List<List<RowDigest>> ties) {
  /** Marks a workload with a small answer, whose LIMIT may cut through rows that tie. */
  public static final String TAG = "ties";

  /** Only as many groups are kept as an answer of this length can reach. */
  public static Ranking of(Dataset<Row> query, int length) {
    List<RowDigest> rows = Answer.collectRows(rewrite(query, Ranking::withoutLimit));
    if (!(sortOf(body(query)) instanceof Sort sort)) {
      return new Ranking(List.of(rows));
    }
    List<UnresolvedAlias> keys =
        Scala.list(sort.order()).stream()
            .map(key -> new UnresolvedAlias(key.child(), Option.empty()))
            .toList();
    Project keysInOrder = new Project(Scala.<NamedExpression>seq(keys), sort);
    // A second run may order ties differently, but each position has the same key.
    return group(rows, Answer.collectRows(rewrite(query, body -> keysInOrder)), length);
  }

  public static Ranking group(List<RowDigest> rows, List<RowDigest> keys, int length) {
    List<List<RowDigest>> ties = new ArrayList<>();
    for (int start = 0, end = 0; start < length; start = end) {
      while (end < rows.size() && keys.get(end).equals(keys.get(start))) {
        end++;
      }
      ties.add(List.copyOf(rows.subList(start, end)));
    }
    return new Ranking(ties);
  }

  /** Whether each row is one of those that tie for its position, and none is used twice. */
  public boolean allows(List<RowDigest> answer) {
    int position = 0;
    for (List<RowDigest> tie : ties) {
      List<RowDigest> unused = new ArrayList<>(tie);
      for (int end = Math.min(position + tie.size(), answer.size()); position < end; position++) {
        RowDigest row = answer.get(position);
        var match = unused.stream().filter(other -> AnswerCheck.isClose(other, row)).findFirst();
        if (match.isEmpty()) {
          return false;
        }
        unused.remove(match.get());
      }
    }
    return position == answer.size();
  }

  private static LogicalPlan body(Dataset<Row> query) {
    LogicalPlan plan = query.queryExecution().analyzed();
    return plan instanceof WithCTE with ? with.plan() : plan;
  }

  private static Dataset<Row> rewrite(Dataset<Row> query, UnaryOperator<LogicalPlan> change) {
    LogicalPlan body = change.apply(body(query));
    // Spark 4 moved this method to a subclass.
    return Reflect.call(
        query.getClass(),
        "ofRows",
        query.sparkSession(),
        query.queryExecution().analyzed() instanceof WithCTE with ? with.withNewPlan(body) : body);
  }

  private static LogicalPlan withoutLimit(LogicalPlan plan) {
    return plan instanceof GlobalLimit limit && limit.child() instanceof LocalLimit local
        ? local.child()
        : plan;
  }

  private static LogicalPlan sortOf(LogicalPlan plan) {
    LogicalPlan below = withoutLimit(plan);
    return below instanceof Project project ? sortOf(project.child()) : below;
  }
}
