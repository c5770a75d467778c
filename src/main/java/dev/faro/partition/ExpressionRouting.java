package dev.faro.partition;

import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;

/** Partitions rows by evaluating Spark's own partition id expression on each row. */
record ExpressionRouting(int partitions, Expression partitionId) implements Routing {
  @Override
  public Router newRouter(int mapIndex) {
    UnsafeProjection projection = UnsafeProjection.create(Scala.seq(List.of(partitionId)));
    projection.initialize(mapIndex);
    return (Router.ByRow) row -> projection.apply(row).getInt(0);
  }
}
