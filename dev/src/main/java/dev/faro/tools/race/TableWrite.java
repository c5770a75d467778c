package dev.faro.tools.race;

import dev.faro.testing.SqlCases.SqlCase;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A statement that changes a table, such as a MERGE. Its answer is the table afterwards.
 *
 * @param creation the statements that make the table, which each run repeats
 */
record TableWrite(String table, List<String> creation, String statement) {
  private static final Pattern TARGET = Pattern.compile("(?i)\\w+\\s+INTO\\s+([\\w.]+)");

  static Optional<TableWrite> of(SqlCase workload) {
    if (!workload.tags().contains("write")) {
      return Optional.empty();
    }
    Matcher target = TARGET.matcher(workload.query());
    if (!target.lookingAt()) {
      throw new IllegalArgumentException(
          workload.name() + " must end with a MERGE INTO or an INSERT INTO");
    }
    return Optional.of(new TableWrite(target.group(1), workload.setup(), workload.query()));
  }

  void createTable(SparkSession spark) {
    creation.forEach(spark::sql);
  }

  /** Carries out the statement. */
  void apply(SparkSession spark) {
    spark.sql(statement);
  }

  Dataset<Row> rows(SparkSession spark) {
    return spark.table(table);
  }

  /** Unlike a rollback, this leaves the next run no longer log and no stale files. */
  void dropTable(SparkSession spark) {
    spark.sql("DROP TABLE " + table);
  }
}
