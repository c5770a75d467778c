package dev.faro.encoding.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.config.Codec;
import dev.faro.config.Encoding;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.Frames;
import dev.faro.testing.Lines;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Reflect;
import dev.faro.testing.Tables;
import dev.faro.testing.ValueText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.validate.ValidateVectorBufferVisitor;
import org.apache.arrow.vector.validate.ValidateVectorDataVisitor;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The Arrow library that Spark ships validates and reads the payloads of {@code arrow} frames. */
class ArrowPayloadTest {
  private static final Frames.Format FORMAT = new Frames.Format(Encoding.ARROW, Codec.NONE);

  static LongStream seeds() {
    return LongStream.range(0, 25);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomSchemas(long seed) throws IOException {
    RandomData data = new RandomData(seed);
    assertArrowReads(data, data.schema(RandomTypes.ALL, 5), "seed " + seed);
  }

  @Test
  void everyType() throws IOException {
    StructType schema = new StructType();
    for (DataType type : RandomTypes.ALL.leaves()) {
      schema = schema.add("c" + schema.size(), type);
    }
    for (int seed = 0; seed < 4; seed++) {
      assertArrowReads(new RandomData(seed), schema, "seed " + seed);
    }
  }

  private static void assertArrowReads(RandomData data, StructType schema, String what)
      throws IOException {
    List<UnsafeRow> rows = Tables.project(schema, data.rows(schema, 200));
    int from = data.random().nextInt(rows.size());
    FrameHeader header = new FrameHeader(0, 0, 0, 0, true, rows.size() - from);
    byte[] payload = Frames.payload(Frames.encode(FORMAT, header, Tables.of(schema, rows), from));
    StructType stored = (StructType) inArrow(schema);

    try (RootAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(arrowSchema(stored), allocator);
        ReadChannel in = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(payload)));
        ArrowRecordBatch message = MessageSerializer.deserializeRecordBatch(in, allocator)) {
      new VectorLoader(root).load(message);
      // Not validateFull: in Arrow 12 its check of the schema refuses every map.
      for (FieldVector vector : root.getFieldVectors()) {
        vector.accept(new ValidateVectorBufferVisitor(), null);
        vector.accept(new ValidateVectorDataVisitor(), null);
      }
      ColumnVector[] vectors =
          root.getFieldVectors().stream().map(ArrowColumnVector::new).toArray(ColumnVector[]::new);
      assertThat(ValueText.of(new ColumnarBatch(vectors, root.getRowCount()), stored))
          .as("%s, %s", what, schema.catalogString())
          .isEqualTo(ValueText.of(rows.subList(from, rows.size()), schema));
      assertThat(in.bytesRead()).isEqualTo(payload.length);
    }
  }

  private static DataType inArrow(DataType type) {
    if (type instanceof UserDefinedType<?> user) {
      return inArrow(user.sqlType());
    } else if (type instanceof CalendarIntervalType) {
      return StructType.fromDDL("months int, days int, micros long");
    } else if (type instanceof ArrayType array) {
      return new ArrayType(inArrow(array.elementType()), true);
    } else if (type instanceof MapType map) {
      return new MapType(map.keyType(), inArrow(map.valueType()), true);
    } else if (type instanceof StructType struct) {
      return DataTypes.createStructType(
          Stream.of(struct.fields())
              .map(
                  field ->
                      DataTypes.createStructField(field.name(), inArrow(field.dataType()), true))
              .toList());
    }
    return type;
  }

  private static Schema arrowSchema(StructType stored) {
    return Lines.atLeast("4.3")
        ? Reflect.call(ArrowUtils.class, "toArrowSchema", stored, "UTC", true, false, false)
        : Reflect.call(ArrowUtils.class, "toArrowSchema", stored, "UTC", true, false);
  }
}
