package dev.faro.pipelined;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.Tuple2;

/**
 * The record layout for a pipelined SQL exchange whose schema is known, which sends the rows as
 * typed columns. As in Spark's own exchange, the keys are not sent.
 */
record SchemaLayout(StructType schema, @Nullable SQLMetric dataSize) implements RecordLayout {
  @Override
  public List<DataType> types() {
    return Arrays.stream(schema.fields()).map(StructField::dataType).toList();
  }

  @Override
  public Function<Product2<?, ?>, UnsafeRow> newPacker() {
    return record -> (UnsafeRow) record._2();
  }

  @Override
  public Function<UnsafeRow, Product2<?, ?>> newUnpacker() {
    return row -> new Tuple2<>(0, row);
  }

  @Override
  public void reportPacked(long bytes) {
    if (dataSize != null) {
      dataSize.add(bytes);
    }
  }
}
