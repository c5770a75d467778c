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

/** What the nodes between Comet and an exchange do when they run. */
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

  /** Each message's body is read into one buffer of Comet's, which its native code then owns. */
  private static Function1<BufferAllocator, ArrowReader> readerFactory(
      ArrowStream stream, StructType schema) {
    return allocator ->
        new ArrowStreamReader(stream, allocator) {
          /** With Faro's names and nullability, Comet would cast each nested batch. */
          @Override
          protected Schema readSchema() throws IOException {
            super.readSchema();
            return SharedTypes.arrowSchema(schema);
          }
        };
  }
}
