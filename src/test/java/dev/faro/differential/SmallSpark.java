package dev.faro.differential;

import dev.faro.testing.Point;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataTypes;

/** The settings and functions of the Spark in which generated queries and programs run. */
final class SmallSpark {
  static final Map<String, String> SETTINGS =
      Map.of(
          // Every row is sampled, so that a range's bounds do not depend on an RDD's id.
          "spark.sql.execution.rangeExchange.sampleSizePerPartition", "50000",
          "spark.sql.session.timeZone", "UTC",
          // The rest only save time on tiny data.
          "spark.master", "local[1]",
          "spark.sql.artifact.isolation.enabled", "false",
          "spark.sql.codegen.aggregate.fastHashMap.capacityBit", "10",
          "spark.broadcast.compress", "false",
          "spark.shuffle.checksum.enabled", "false");

  private SmallSpark() {}

  /** Adds {@code point(x, label)}, which makes a user-defined value, and {@code label(point)}. */
  static void registerFunctions(SparkSession session) {
    session.udf().register("point", (UDF2<Double, String, Point>) Point::new, Types.POINT);
    session
        .udf()
        .register(
            "label",
            (UDF1<Point, String>) point -> point == null ? null : point.label(),
            DataTypes.StringType);
  }
}
