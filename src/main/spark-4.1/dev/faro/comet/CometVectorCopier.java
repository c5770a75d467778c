package dev.faro.comet;

import static dev.faro.encoding.arrow.RowSelection.GAP;

import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.NullColumn;
import dev.faro.column.RepeatedColumn;
import dev.faro.column.StructColumn;
import dev.faro.column.WideDecimalColumn;
import dev.faro.encoding.arrow.RowSelection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.comet.shaded.arrow.vector.BaseIntVector;
import org.apache.comet.shaded.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.comet.shaded.arrow.vector.FieldVector;
import org.apache.comet.shaded.arrow.vector.FixedSizeBinaryVector;
import org.apache.comet.shaded.arrow.vector.NullVector;
import org.apache.comet.shaded.arrow.vector.ValueVector;
import org.apache.comet.shaded.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.comet.shaded.arrow.vector.types.pojo.Field;
import org.apache.comet.vector.CometVector;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Copies one of Comet's Arrow vectors into one of Faro's columns, straight from the vector's
 * off-heap buffers.
 */
final class CometVectorCopier {
  private static final int DECIMAL_BYTES = 16;

  private final ValueVector vector;
  private final boolean hasNulls;
  private final @Nullable CometVectorCopier dictionary;
  private final List<CometVectorCopier> children = new ArrayList<>();

  /** Checks the vector's type, since its memory is then read by that type without bounds checks. */
  CometVectorCopier(ValueVector vector, Field expected, CometVector owner) {
    this.vector = vector;
    this.hasNulls = vector.getNullCount() > 0;
    DictionaryEncoding encoding = vector.getField().getDictionary();
    if (encoding != null) {
      ValueVector values = owner.getDictionaryProvider().lookup(encoding.getId()).getVector();
      dictionary = new CometVectorCopier(values, expected, owner);
      return;
    }
    dictionary = null;
    List<FieldVector> parts = ((FieldVector) vector).getChildrenFromFields();
    if (!SharedTypes.meanTheSame(expected.getType(), vector.getField().getType())
        || (parts.size() != expected.getChildren().size() && !(vector instanceof NullVector))) {
      throw new IllegalStateException(
          "Comet gave %s where Spark's plan has %s. Set spark.comet.enabled=false for this query, and report this."
              .formatted(vector.getField(), expected));
    }
    for (int i = 0; i < parts.size(); i++) {
      children.add(new CometVectorCopier(parts.get(i), expected.getChildren().get(i), owner));
    }
  }

  /** Appends the selected rows to a column. A {@link RowSelection#GAP} becomes a null. */
  void appendTo(Column column, RowSelection selection) {
    if (column instanceof NullColumn untyped) {
      untyped.appendNulls(selection.count());
      return;
    }
    RowSelection rows =
        hasNulls
            ? RowSelection.of(
                selection.rows().map(row -> row == GAP || vector.isNull(row) ? GAP : row))
            : selection;
    if (dictionary != null) {
      BaseIntVector codes = (BaseIntVector) vector;
      dictionary.appendTo(
          column,
          RowSelection.of(
              rows.rows().map(row -> row == GAP ? GAP : (int) codes.getValueAsLong(row))));
      return;
    }
    int first =
        column instanceof WideDecimalColumn wide
            ? wide.extendWithParts(rows.count())
            : column.extend(rows.count());
    if (column instanceof IntColumn ints) {
      copyInts(ints, first, rows);
    } else if (column instanceof LongColumn longs) {
      copyLongs(longs, first, rows, longs.isDecimal() ? DECIMAL_BYTES : Long.BYTES, 0);
    } else if (column instanceof WideDecimalColumn wide) {
      copyHalves(wide, first, rows);
    } else if (column instanceof BytesColumn bytes) {
      copyBytes(bytes, first, rows);
    } else if (column instanceof RepeatedColumn repeated) {
      copyRepeated(repeated, first, rows);
    } else {
      appendFields(
          ((StructColumn) column).parts(), rows.isRange() ? rows : rows.where(row -> row != GAP));
    }
    markNulls(column, first, rows);
  }

  private void copyInts(IntColumn column, int first, RowSelection rows) {
    int[] values = column.values();
    IntColumn.Kind kind = column.kind();
    long data = dataAddress();
    if (rows.isRange() && kind.bytes() == Integer.BYTES) {
      Platform.copyMemory(
          null,
          data + 4L * rows.start(),
          values,
          Platform.INT_ARRAY_OFFSET + 4L * first,
          4L * rows.count());
      return;
    }
    for (int i = 0; i < rows.count(); i++) {
      int row = rows.row(i);
      values[first + i] =
          row == GAP
              ? 0
              : switch (kind) {
                case BOOLEAN -> (Platform.getByte(null, data + (row >>> 3)) >>> (row & 7)) & 1;
                case BYTE -> Platform.getByte(null, data + row);
                case SHORT -> Platform.getShort(null, data + 2L * row);
                case INT, FLOAT -> Platform.getInt(null, data + 4L * row);
              };
    }
  }

  private void copyLongs(LongColumn column, int first, RowSelection rows, long width, int offset) {
    long[] values = column.values();
    long data = dataAddress() + offset;
    if (rows.isRange() && width == Long.BYTES) {
      Platform.copyMemory(
          null,
          data + width * rows.start(),
          values,
          Platform.LONG_ARRAY_OFFSET + width * first,
          width * rows.count());
      return;
    }
    for (int i = 0; i < rows.count(); i++) {
      values[first + i] =
          rows.row(i) == GAP ? 0 : Platform.getLong(null, data + width * rows.row(i));
    }
  }

  private void copyHalves(WideDecimalColumn column, int first, RowSelection rows) {
    List<Column> highThenLow = column.parts();
    copyLongs((LongColumn) highThenLow.get(0), first, rows, DECIMAL_BYTES, Long.BYTES);
    copyLongs((LongColumn) highThenLow.get(1), first, rows, DECIMAL_BYTES, 0);
    highThenLow.forEach(half -> markNulls(half, first, rows));
  }

  private void copyBytes(BytesColumn column, int first, RowSelection rows) {
    int[] ids = column.ids();
    long data = dataAddress();
    IntToLongFunction starts = starts();
    for (int i = 0; i < rows.count(); i++) {
      int row = rows.row(i);
      if (row == GAP) {
        ids[first + i] = 0;
      } else {
        long start = starts.applyAsLong(row);
        ids[first + i] =
            column
                .entries()
                .add(null, data + start, Math.toIntExact(starts.applyAsLong(row + 1) - start));
      }
    }
  }

  private void copyRepeated(RepeatedColumn column, int first, RowSelection rows) {
    int[] offsets = column.offsets();
    IntToLongFunction starts = starts();
    long from = -1;
    long to = -1;
    boolean adjacent = true;
    for (int i = 0; i < rows.count(); i++) {
      int row = rows.row(i);
      int length = 0;
      if (row != GAP) {
        long start = starts.applyAsLong(row);
        adjacent &= from < 0 || start == to;
        from = from < 0 ? start : from;
        to = starts.applyAsLong(row + 1);
        length = (int) (to - start);
      }
      offsets[first + i + 1] = offsets[first + i] + length;
    }
    int count = offsets[first + rows.count()] - offsets[first];
    if (count == 0) {
      return;
    }
    // A null array may own elements, which are left out.
    RowSelection elements =
        adjacent
            ? RowSelection.range((int) from, count)
            : RowSelection.of(
                rows.where(row -> row != GAP)
                    .rows()
                    .flatMap(
                        row ->
                            IntStream.range(
                                (int) starts.applyAsLong(row), (int) starts.applyAsLong(row + 1))));
    // Arrow puts a struct of entries between a map and its keys and values.
    (column.isMap() ? children.get(0) : this).appendFields(column.children(), elements);
  }

  private void appendFields(List<Column> fields, RowSelection rows) {
    for (int i = 0; rows.count() > 0 && i < fields.size(); i++) {
      children.get(i).appendTo(fields.get(i), rows);
    }
  }

  private long dataAddress() {
    return vector instanceof NullVector ? 0 : vector.getDataBuffer().memoryAddress();
  }

  /** Returns a function from a row to the offset of its bytes or elements. */
  private IntToLongFunction starts() {
    if (vector instanceof FixedSizeBinaryVector fixed) {
      return row -> (long) row * fixed.getByteWidth();
    }
    long offsets = vector instanceof NullVector ? 0 : vector.getOffsetBuffer().memoryAddress();
    return vector instanceof BaseLargeVariableWidthVector
        ? row -> Platform.getLong(null, offsets + 8L * row)
        : row -> Platform.getInt(null, offsets + 4L * row);
  }

  private static void markNulls(Column column, int first, RowSelection rows) {
    for (int i = 0; !rows.isRange() && i < rows.count(); i++) {
      if (rows.row(i) == GAP) {
        column.setNull(first + i);
      }
    }
  }
}
