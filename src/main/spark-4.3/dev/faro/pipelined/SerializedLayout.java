package dev.faro.pipelined;

import dev.faro.shim.Scala;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Product2;
import scala.Tuple2;
import scala.reflect.ClassTag;

/**
 * The record layout for a pipelined shuffle of records that are not SQL rows, which sends each
 * record as one binary value from the dependency's own serializer.
 */
record SerializedLayout(Serializer serializer) implements RecordLayout {
  private static final ClassTag<Object> ANY = Scala.tag(Object.class);

  @Override
  public List<DataType> types() {
    return List.of(DataTypes.BinaryType);
  }

  @Override
  public Function<Product2<?, ?>, UnsafeRow> newPacker() {
    SerializerInstance instance = serializer.newInstance();
    UnsafeRowWriter row = new UnsafeRowWriter(1);
    return record -> {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (SerializationStream out = instance.serializeStream(bytes)) {
        out.writeKey(record._1(), ANY).writeValue(record._2(), ANY);
      }
      row.reset();
      row.write(0, bytes.toByteArray());
      return row.getRow();
    };
  }

  @Override
  public Function<UnsafeRow, Product2<?, ?>> newUnpacker() {
    SerializerInstance instance = serializer.newInstance();
    return row -> {
      try (DeserializationStream in =
          instance.deserializeStream(new ByteArrayInputStream(row.getBinary(0)))) {
        return new Tuple2<>(in.readKey(ANY), in.readValue(ANY));
      }
    };
  }
}
