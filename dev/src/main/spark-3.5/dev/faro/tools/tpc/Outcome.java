package dev.faro.tools.tpc;

import dev.faro.testing.Answer;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.RowDigest;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A query's rows, in the order they came, and the plan that gave them. */
record Outcome(List<RowDigest> rows, FinalPlan plan) {
  static Outcome of(Dataset<Row> query) {
    List<RowDigest> rows = Answer.collectRows(query);
    return new Outcome(rows, FinalPlan.of(query.queryExecution().executedPlan()));
  }
}
