package dev.faro.column;

import java.util.stream.IntStream;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** A view of the rows of one of Spark's vectors that a selection has kept. */
final class SomeRows extends ColumnVector {
  private final ColumnVector source;
  private final int[] rows;
  private final int count;

  SomeRows(ColumnVector source, int[] rows, int count) {
    super(source.dataType());
    this.source = source;
    this.rows = rows;
    this.count = count;
  }

  /** The vector that this one selects from, or else the same one. */
  static ColumnVector whole(ColumnVector vector) {
    return vector instanceof SomeRows some ? some.source : vector;
  }

  /** Where each of its rows is in the {@link #whole} vector. */
  int[] rows() {
    return rows;
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, count).filter(this::isNullAt).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return source.isNullAt(rows[row]);
  }

  @Override
  public boolean getBoolean(int row) {
    return source.getBoolean(rows[row]);
  }

  @Override
  public byte getByte(int row) {
    return source.getByte(rows[row]);
  }

  @Override
  public short getShort(int row) {
    return source.getShort(rows[row]);
  }

  @Override
  public int getInt(int row) {
    return source.getInt(rows[row]);
  }

  @Override
  public long getLong(int row) {
    return source.getLong(rows[row]);
  }

  @Override
  public float getFloat(int row) {
    return source.getFloat(rows[row]);
  }

  @Override
  public double getDouble(int row) {
    return source.getDouble(rows[row]);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return source.getUTF8String(rows[row]);
  }

  @Override
  public byte[] getBinary(int row) {
    return source.getBinary(rows[row]);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return source.getArray(rows[row]);
  }

  @Override
  public ColumnarMap getMap(int row) {
    return source.getMap(rows[row]);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return source.getDecimal(rows[row], precision, scale);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return new SomeRows(source.getChild(ordinal), rows, count);
  }
}
