package dev.faro.comet;

import dev.faro.api.ArrowShuffle;
import dev.faro.api.ArrowStream;
import dev.faro.shim.Scala;
import java.io.IOException;
import org.apache.comet.shaded.arrow.memory.BufferAllocator;
import org.apache.comet.shaded.arrow.vector.ipc.ArrowReader;
import org.apache.comet.shaded.arrow.vector.ipc.ArrowStreamReader;
import org.apache.comet.shaded.arrow.vector.types.pojo.Schema;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;

/**
 * Executes the transition nodes between Comet's operators and Faro's exchanges, which pass Arrow
 * data in both directions.
 */
final class ArrowTransitions implements CometTransitions {
  private static final long serialVersionUID = 1L;

  @Override
  public RDD<ColumnarBatch> fromComet(SparkPlan operator) {
    StructType schema = operator.schema();
    return operator
        .executeColumnar()
        .toJavaRDD()
        .mapPartitions(
            batches -> {
              Schema expected = SharedTypes.arrowSchema(schema);
              return Scala.javaIterator(
                  Scala.scalaIterator(batches).map(batch -> CometBatch.of(batch, expected)));
            })
        .rdd();
  }

  @Override
  public RDD<Object> readerFactories(SparkPlan exchangeRead) {
    StructType schema = exchangeRead.schema();
    return ArrowShuffle.streamsOf(exchangeRead)
        .toJavaRDD()
        .<Object>map(stream -> readerFactory(stream, schema))
        .rdd();
  }

  /**
   * Creates readers that read each message's body into one buffer from Comet's allocator, which
   * Comet's native code then owns.
   */
  private static Function1<BufferAllocator, ArrowReader> readerFactory(
      ArrowStream stream, StructType schema) {
    return allocator ->
        new ArrowStreamReader(stream, allocator) {
          /**
           * Returns Comet's own schema. With Faro's field names and nullability, Comet would cast
           * every nested batch.
           */
          @Override
          protected Schema readSchema() throws IOException {
            super.readSchema();
            return SharedTypes.arrowSchema(schema);
          }
        };
  }
}
