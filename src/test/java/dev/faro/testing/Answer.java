package dev.faro.testing;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * A result of any size, reduced to sums of row hashes, which do not depend on row order.
 *
 * @param checksum covers every value
 * @param checksumWithoutFloats leaves the floating-point values out
 */
public record Answer(long rows, long checksum, long checksumWithoutFloats) implements Serializable {
  public static final Answer EMPTY = new Answer(0, 0, 0);

  /**
   * Runs the query. Rows are hashed outside its plan, so the optimizer can drop no column, sort or
   * exchange on the checksum's account, and the query's own executed plan is final afterwards.
   */
  public static Answer of(Dataset<Row> query) {
    // Partial sums travel as arrays, because Spark 3.5's Kryo cannot serialize a record.
    List<long[]> parts = digest(query, rows -> rows.mapPartitions(Answer::sum).collect());
    return parts.stream()
        .map(part -> new Answer(part[0], part[1], part[2]))
        .reduce(EMPTY, Answer::plus);
  }

  public static List<RowDigest> collectRows(Dataset<Row> query) {
    return digest(query, JavaRDD::collect);
  }

  public Answer plusRow(RowDigest row) {
    return plus(new Answer(1, row.fullHash(), row.exactHash()));
  }

  private static Iterator<long[]> sum(Iterator<RowDigest> rows) {
    Answer sum = EMPTY;
    while (rows.hasNext()) {
      sum = sum.plusRow(rows.next());
    }
    return List.of(new long[] {sum.rows, sum.checksum, sum.checksumWithoutFloats}).iterator();
  }

  private Answer plus(Answer other) {
    return new Answer(
        rows + other.rows,
        checksum + other.checksum,
        checksumWithoutFloats + other.checksumWithoutFloats);
  }

  private static <T> T digest(Dataset<Row> query, Function<JavaRDD<RowDigest>, T> action) {
    QueryExecution execution = query.queryExecution();
    StructType schema = query.schema();
    // The execution id carries the session's settings to the tasks, as any Dataset action does.
    return SQLExecution.withNewExecutionId(
        execution,
        Option.empty(),
        () -> action.apply(execution.toRdd().toJavaRDD().map(row -> RowDigest.of(row, schema))));
  }
}
