package dev.faro.exchange.write;

import dev.faro.column.Table;
import dev.faro.delivery.write.MapDelivery;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.operator.TableStream;
import dev.faro.partition.Router;
import dev.faro.partition.Routing;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.io.Serializable;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Product2;
import scala.collection.Iterator;

/**
 * Wraps the whole input of one map task of an exchange as the single record of its RDD partition.
 * The partitioning logic thus travels with the map side's RDD, and reduce tasks never deserialize
 * it.
 *
 * <p>An input is {@code orderSensitive} if the same rows in another order would go to different
 * partitions.
 */
public final class MapInput {
  /** Produces one map task's output from its input, by pushing Arrow IPC messages. */
  public interface Producer<T> extends Serializable {
    void produce(Iterator<T> input, MessagePusher pusher) throws IOException;
  }

  private interface Writing {
    void run(FrameCutter cutter, ExchangeSpec spec, TaskContext task) throws IOException;
  }

  private interface Source {
    void copyTo(WriteBuffer buffer) throws IOException;
  }

  private final Writing writing;

  private MapInput(Writing writing) {
    this.writing = writing;
  }

  public static RDD<Product2<Integer, MapInput>> ofBatches(
      RDD<ColumnarBatch> batches, Routing routing, boolean orderSensitive) {
    return new MapInputRdd<>(
        batches,
        orderSensitive,
        (input, index) -> buffered(routing.newRouter(index), to -> copyBatches(input, to)));
  }

  /** Wraps the output of one of Faro's operators. The routing must work on columns. */
  public static RDD<Product2<Integer, MapInput>> ofTables(
      RDD<TableStream> tables, Routing routing, boolean orderSensitive) {
    return new MapInputRdd<>(
        tables,
        orderSensitive,
        (input, index) -> buffered(routing.newRouter(index), to -> copyTables(input, to)));
  }

  public static RDD<Product2<Integer, MapInput>> ofRows(
      RDD<InternalRow> rows, WriteBufferHandle outlet, Routing routing, boolean orderSensitive) {
    return new MapInputRdd<>(
        rows,
        orderSensitive,
        (input, index) -> buffered(routing.newRouter(index), to -> copyRows(input, outlet, to)));
  }

  /** Wraps rows to which Spark's own code has already assigned partitions. */
  public static RDD<Product2<Integer, MapInput>> ofRoutedRows(
      RDD<Product2<Object, InternalRow>> routed, boolean orderSensitive) {
    return new MapInputRdd<>(routed, orderSensitive, (input, index) -> ofRoutedRows(input));
  }

  /**
   * Wraps the input of a native engine, which pushes Arrow messages and partitions them by a rule
   * that may depend on their order.
   */
  public static <T> RDD<Product2<Integer, MapInput>> ofMessages(RDD<T> rdd, Producer<T> producer) {
    return new MapInputRdd<>(rdd, true, (input, index) -> pushed(input, producer));
  }

  MapDelivery.Content writeTo(FrameCutter cutter, ExchangeSpec spec, TaskContext task)
      throws IOException {
    writing.run(cutter, spec, task);
    cutter.reportEstimates();
    return cutter.content();
  }

  private static MapInput buffered(Router router, Source source) {
    return new MapInput(
        (cutter, spec, task) -> {
          ExecutorRuntime executor = ExecutorRuntime.of(SparkEnv.get());
          try (WriteBuffer buffer =
              new WriteBuffer(spec, router, cutter, task, executor.heapShare())) {
            executor
                .reusableBuffers()
                .take(task, WriteBuffer.Storage.class)
                .ifPresent(buffer::reuse);
            source.copyTo(buffer);
            executor.reusableBuffers().leave(task, buffer.finish());
          }
        });
  }

  private static <T> MapInput pushed(Iterator<T> input, Producer<T> producer) {
    return new MapInput(
        (cutter, spec, task) -> {
          try (MessagePusher pusher = new MessagePusher(spec, cutter, task)) {
            try {
              producer.produce(input, pusher);
            } catch (IOException | RuntimeException e) {
              throw Scala.raise(pusher.causeOf(e));
            }
            pusher.finish();
          }
        });
  }

  private static MapInput ofRoutedRows(Iterator<Product2<Object, InternalRow>> routed) {
    int[] partition = new int[1];
    return buffered(
        (Router.ByRow) row -> partition[0],
        buffer -> {
          while (routed.hasNext()) {
            Product2<Object, InternalRow> next = routed.next();
            partition[0] = (Integer) next._1();
            buffer.add((UnsafeRow) next._2());
          }
        });
  }

  private static void copyBatches(Iterator<ColumnarBatch> batches, WriteBuffer buffer)
      throws IOException {
    while (batches.hasNext()) {
      buffer.add(batches.next());
    }
  }

  private static void copyTables(Iterator<TableStream> streams, WriteBuffer buffer)
      throws IOException {
    while (streams.hasNext()) {
      TableStream tables = streams.next();
      for (Table batch = tables.next(); batch != null; batch = tables.next()) {
        buffer.add(batch);
      }
    }
  }

  private static void copyRows(
      Iterator<InternalRow> rows, WriteBufferHandle outlet, WriteBuffer buffer) throws IOException {
    outlet.connect(buffer);
    while (rows.hasNext()) {
      // Spark's own exchange also requires its child to return UnsafeRows.
      buffer.add((UnsafeRow) rows.next());
    }
    outlet.connect(null);
  }
}
