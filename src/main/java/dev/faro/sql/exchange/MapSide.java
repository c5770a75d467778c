package dev.faro.sql.exchange;

import dev.faro.exchange.write.MapInput;
import dev.faro.exchange.write.WriteBufferHandle;
import dev.faro.partition.RangeSample;
import dev.faro.partition.Routing;
import dev.faro.partition.Routings;
import dev.faro.shim.Scala;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.partialaggregate.AggregateBypass;
import java.util.List;
import java.util.Optional;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Product2;

/**
 * The RDD that an exchange's map tasks read, made by executing the exchange's child.
 *
 * @param partitions the number of reduce partitions, which range partitioning may make fewer than
 *     planned
 */
record MapSide(RDD<Product2<Integer, MapInput>> input, int partitions) {
  static MapSide of(FaroExchangeExec node, boolean routedBySpark) {
    boolean randomKeys = RandomKeys.areUsedBy(node);
    if (routedBySpark) {
      // Only this dependency's RDD is used. Spark has already marked it if it is order-sensitive.
      ShuffleDependency<Object, InternalRow, InternalRow> stock = node.sparksDependency();
      return new MapSide(
          MapInput.ofRoutedRows(stock.rdd(), randomKeys), stock.partitioner().numPartitions());
    }
    SparkPlan child = node.child();
    Partitioning partitioning = node.outputPartitioning();
    List<Attribute> columns = Scala.list(child.output());
    boolean orderSensitive = randomKeys || Routings.isPositional(partitioning);
    Optional<Routing> byColumns =
        OperatorInputs.endsInOperator(child)
            ? Routings.ofTables(partitioning, columns)
            : Optional.empty();
    if (byColumns.isPresent()) {
      return new MapSide(
          MapInput.ofTables(OperatorInputs.tablesOf(child), byColumns.get(), orderSensitive),
          byColumns.get().partitions());
    }
    if (OperatorInputs.runsAsBatches(child)) {
      RDD<ColumnarBatch> batches = child.executeColumnar();
      Routing routing =
          Routings.ofBatches(
              partitioning,
              columns,
              () ->
                  KeySampling.keysAlone(node)
                      .orElseGet(
                          () ->
                              RangeSample.ofBatches(
                                  batches, columns, ((Expression) partitioning).references())));
      return new MapSide(
          MapInput.ofBatches(batches, routing, orderSensitive), routing.partitions());
    }
    RDD<InternalRow> rows = child.execute();
    Routing routing =
        Routings.ofRows(
            partitioning,
            columns,
            () -> KeySampling.keysAlone(node).orElseGet(() -> new RangeSample(rows, columns)));
    WriteBufferHandle outlet = AggregateBypass.outletInto(node);
    return new MapSide(
        MapInput.ofRows(rows, outlet, routing, orderSensitive), routing.partitions());
  }
}
