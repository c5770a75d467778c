package dev.faro.column;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** Picks flat columns of a batch and drops the rows with a null in given columns, with no copy. */
public record BatchSelection(List<Integer> picked, List<Integer> notNull) implements Serializable {

  /** The result is valid for as long as the batch. */
  public ColumnarBatch of(ColumnarBatch batch) {
    int[] rows = null;
    int count = batch.numRows();
    for (int ordinal : notNull) {
      ColumnVector required = batch.column(ordinal);
      if (rows == null && hasNull(required, count)) {
        rows = IntStream.range(0, count).toArray();
      }
      count = rows == null ? count : dropNulls(required, rows, count);
    }
    ColumnVector[] columns = new ColumnVector[picked.size()];
    for (int i = 0; i < columns.length; i++) {
      ColumnVector whole = batch.column(picked.get(i));
      columns[i] = rows == null ? whole : new SomeRows(whole, rows, count);
    }
    return new ColumnarBatch(columns, count);
  }

  /** The vector's own answer is wrong for some of Spark's. */
  private static boolean hasNull(ColumnVector vector, int count) {
    for (int row = 0; row < count; row++) {
      if (vector.isNullAt(row)) {
        return true;
      }
    }
    return false;
  }

  private static int dropNulls(ColumnVector vector, int[] rows, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      rows[kept] = rows[i];
      kept += vector.isNullAt(rows[i]) ? 0 : 1;
    }
    return kept;
  }

  private static final class SomeRows extends ColumnVector {
    private final ColumnVector source;
    private final int[] rows;
    private final int count;

    SomeRows(ColumnVector source, int[] rows, int count) {
      super(source.dataType());
      this.source = source;
      this.rows = rows;
      this.count = count;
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
}
