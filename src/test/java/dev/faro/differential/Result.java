package dev.faro.differential;

import dev.faro.shim.Scala;
import dev.faro.testing.ValueText;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import scala.Function2;
import scala.collection.Iterator;

/**
 * What one run of a query gave.
 *
 * @param optimized the outline of its plan before any rule of Faro's had seen it
 * @param planned the outline of its plan before any part of it had run
 */
record Result(List<List<String>> partitions, String optimized, String planned, SparkPlan plan) {
  static Result of(QueryExecution query) {
    SparkPlan plan = query.executedPlan();
    String optimized = Outline.of(query.sparkPlan()).text();
    String planned = Outline.of(plan).text();
    RDD<InternalRow> rows = query.toRdd();
    Object partitions =
        rows.context()
            .runJob(rows, new AsText(query.analyzed().schema()), Scala.<Texts>tag(Texts.class));
    return new Result(
        Stream.of((Texts[]) partitions).map(Texts::rows).toList(), optimized, planned, plan);
  }

  List<String> rows() {
    return partitions.stream().flatMap(List::stream).sorted().toList();
  }

  List<String> placedRows() {
    return IntStream.range(0, partitions.size())
        .boxed()
        .flatMap(i -> partitions.get(i).stream().sorted().map(row -> row + " in partition " + i))
        .toList();
  }

  private record Texts(List<String> rows) implements Serializable {}

  /** Not a lambda, which Spark would take apart for each job. */
  private record AsText(StructType schema)
      implements Function2<TaskContext, Iterator<InternalRow>, Texts>, Serializable {
    @Override
    public Texts apply(TaskContext task, Iterator<InternalRow> rows) {
      List<String> texts = new ArrayList<>();
      rows.foreach(row -> texts.add(ValueText.of(row, schema)));
      return new Texts(texts);
    }
  }
}
