package dev.faro.tools.race;

import dev.faro.testing.SqlCases.SqlCase;
import java.util.Optional;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/** A shuffle of an RDD, whose keys and values are the two columns of a query. */
enum RddOperation {
  REDUCE_BY_KEY,
  SORT_BY_KEY;

  /** Few, so that the pause of Celeborn 0.5's manager in each reduce task hardly counts. */
  private static final int PARTITIONS = 16;

  static Optional<RddOperation> of(SqlCase workload) {
    return workload.tags().contains("rdd")
        ? Optional.of(workload.name().equals("reduceByKey") ? REDUCE_BY_KEY : SORT_BY_KEY)
        : Optional.empty();
  }

  JavaPairRDD<Long, ?> apply(Dataset<Row> input) {
    JavaRDD<InternalRow> rows = input.queryExecution().toRdd().toJavaRDD();
    return switch (this) {
      case REDUCE_BY_KEY ->
          rows.mapToPair(row -> new Tuple2<>(row.getLong(0), row.getLong(1)))
              .reduceByKey(Long::sum, PARTITIONS);
      case SORT_BY_KEY ->
          rows.mapToPair(row -> new Tuple2<>(row.getLong(0), row.getString(1)))
              .sortByKey(true, PARTITIONS);
    };
  }

  /** The result, for comparing. */
  Dataset<Row> asRows(Dataset<Row> input) {
    return input
        .sparkSession()
        .createDataFrame(
            apply(input).map(pair -> RowFactory.create(pair._1(), pair._2())), input.schema());
  }
}
