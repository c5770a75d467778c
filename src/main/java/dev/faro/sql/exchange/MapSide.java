package dev.faro.sql.exchange;

import dev.faro.exchange.write.MapInput;
import dev.faro.exchange.write.RowOutlet;
import dev.faro.partition.Routing;
import dev.faro.partition.Routings;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.RowChecksums;
import dev.faro.sql.partialaggregate.AggregateBypass;
import java.util.List;
import java.util.Optional;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.faro.FaroCombineExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Product2;

/** An exchange's child as the input of map tasks. Sampling may give fewer partitions than asked. */
record MapSide(RDD<Product2<Integer, MapInput>> input, int partitions) {
  static MapSide of(FaroExchangeExec node, boolean routedBySpark) {
    boolean randomKeys = RandomKeys.partition(node);
    if (routedBySpark) {
      // Only this dependency's RDD is used, which is already marked if its order matters.
      ShuffleDependency<Object, InternalRow, InternalRow> stock = node.sparksDependency();
      return new MapSide(
          MapInput.ofRoutedRows(stock.rdd(), randomKeys), stock.partitioner().numPartitions());
    }
    SparkPlan child = node.child();
    Partitioning partitioning = node.outputPartitioning();
    List<Attribute> columns = Scala.list(child.output());
    boolean orderSensitive = randomKeys || Routings.isPositional(partitioning);
    if (runsAsBatches(child)) {
      RDD<ColumnarBatch> batches = child.executeColumnar();
      Routing routing = Routings.ofBatches(partitioning, columns, batches);
      return new MapSide(
          MapInput.ofBatches(batches, routing, orderSensitive), routing.partitions());
    }
    RDD<InternalRow> rows = child.execute();
    Routing routing = Routings.ofRows(partitioning, columns, rows);
    // Which rows pass depends on their order, and Spark takes another checksum for another result.
    RowOutlet outlet =
        combinerOf(child)
            .filter(combiner -> combiner.inputKeepsOrder() || !RowChecksums.areWanted(node.conf()))
            .map(AggregateBypass::outlet)
            .orElseGet(RowOutlet::new);
    return new MapSide(
        MapInput.ofRows(rows, outlet, routing, orderSensitive), routing.partitions());
  }

  /** Rows may pass an aggregate only if no other operator would have seen them. */
  private static Optional<AggregateBypass> combinerOf(SparkPlan node) {
    if (node instanceof FaroMergeMapsExec || node instanceof WholeStageCodegenExec) {
      return combinerOf(node.children().head());
    }
    return node instanceof HashAggregateExec aggregate
            && aggregate.child() instanceof FaroCombineExec gate
        ? Optional.of((AggregateBypass) gate.gates())
        : Optional.empty();
  }

  /** An operator that can do both runs as under Spark's exchange. A scan's batches are its rows. */
  private static boolean runsAsBatches(SparkPlan child) {
    return child.supportsColumnar() && (!child.supportsRowBased() || child.children().isEmpty());
  }
}
