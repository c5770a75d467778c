package dev.faro.pipelined;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.Tuple2;

/**
 * The record layout for a pipelined SQL exchange whose column types are unknown. Each 8-byte word
 * of an {@code UnsafeRow}'s fixed-length part becomes a long column, and its variable-length part
 * becomes one binary column.
 *
 * <p>A packed row is thus the original bytes behind an empty null bitmap, with the binary column's
 * offset and length inserted before the variable-length part.
 */
record UntypedRowLayout(int fields, @Nullable SQLMetric dataSize) implements RecordLayout {
  private static final long START = Platform.BYTE_ARRAY_OFFSET;

  @Override
  public List<DataType> types() {
    List<DataType> types = new ArrayList<>(Collections.nCopies(words(), DataTypes.LongType));
    types.add(DataTypes.BinaryType);
    return types;
  }

  @Override
  public Function<Product2<?, ?>, UnsafeRow> newPacker() {
    UnsafeRow packed = empty(words() + 1);
    int bitmap = UnsafeRow.calculateBitSetWidthInBytes(words() + 1);
    int fixed = Long.BYTES * words();
    int tailStart = bitmap + fixed + Long.BYTES;
    return record -> {
      UnsafeRow row = (UnsafeRow) record._2();
      int tail = row.getSizeInBytes() - fixed;
      resize(packed, tailStart + tail);
      copy(row, 0, packed, bitmap, fixed);
      packed.setLong(words(), ((long) tailStart << Integer.SIZE) | tail);
      copy(row, fixed, packed, tailStart, tail);
      return packed;
    };
  }

  @Override
  public Function<UnsafeRow, Product2<?, ?>> newUnpacker() {
    UnsafeRow row = empty(fields);
    Tuple2<Integer, UnsafeRow> record = new Tuple2<>(0, row);
    int bitmap = UnsafeRow.calculateBitSetWidthInBytes(words() + 1);
    int fixed = Long.BYTES * words();
    return packed -> {
      int tail = (int) packed.getLong(words());
      resize(row, fixed + tail);
      copy(packed, bitmap, row, 0, fixed);
      copy(packed, bitmap + fixed + Long.BYTES, row, fixed, tail);
      return record;
    };
  }

  @Override
  public void reportPacked(long bytes) {
    if (dataSize != null) {
      dataSize.add(bytes);
    }
  }

  private int words() {
    return UnsafeRow.calculateBitSetWidthInBytes(fields) / Long.BYTES + fields;
  }

  private static UnsafeRow empty(int fields) {
    UnsafeRow row = new UnsafeRow(fields);
    row.pointTo(new byte[0], 0);
    return row;
  }

  private static void resize(UnsafeRow row, int size) {
    byte[] bytes = (byte[]) row.getBaseObject();
    row.pointTo(bytes.length < size ? new byte[size + size / 4] : bytes, size);
  }

  private static void copy(UnsafeRow source, int from, UnsafeRow target, int to, int length) {
    Platform.copyMemory(
        source.getBaseObject(),
        source.getBaseOffset() + from,
        target.getBaseObject(),
        START + to,
        length);
  }
}
