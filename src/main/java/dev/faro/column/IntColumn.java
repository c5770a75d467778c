package dev.faro.column;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.vectorized.ColumnVector;

/** A column of values of up to 32 bits, which are sign-extended. A null row holds zero. */
public final class IntColumn extends Column implements FlatColumn {
  /** What the bits mean. */
  public enum Kind {
    BOOLEAN(1),
    BYTE(1),
    SHORT(2),
    INT(4),
    FLOAT(4);

    private final int bytes;

    Kind(int bytes) {
      this.bytes = bytes;
    }

    public int bytes() {
      return bytes;
    }
  }

  private final Kind kind;
  private int[] values = new int[0];

  IntColumn(Kind kind) {
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }

  public int[] values() {
    return values;
  }

  @Override
  void append(Slots slots) {
    int first = extend(slots.count);
    int width = kind.bytes;
    for (int i = 0; i < slots.count; i++) {
      int at = slots.positions[i];
      if (at == Slots.NULL) {
        appendNull(first + i);
      } else {
        values[first + i] =
            width == Integer.BYTES
                ? slots.intAt(at)
                : width == Short.BYTES ? slots.shortAt(at) : slots.bytes[at];
      }
    }
  }

  @Override
  public void append(ColumnVector vector, int[] rows, int from, int count) {
    int shift = extend(count) - from;
    for (int i = from; i < from + count; i++) {
      int row = rows[i];
      if (vector.isNullAt(row)) {
        appendNull(i + shift);
      } else {
        values[i + shift] = kind == Kind.INT ? vector.getInt(row) : otherBits(vector, row);
      }
    }
  }

  private int otherBits(ColumnVector vector, int row) {
    return switch (kind) {
      case BOOLEAN -> vector.getBoolean(row) ? 1 : 0;
      case BYTE -> vector.getByte(row);
      case SHORT -> vector.getShort(row);
      case INT -> vector.getInt(row);
      case FLOAT -> Float.floatToRawIntBits(vector.getFloat(row));
    };
  }

  private void appendNull(int row) {
    setNull(row);
    values[row] = 0;
  }

  @Override
  void copyValues(Column source, int from, int count, int first, boolean shared) {
    System.arraycopy(((IntColumn) source).values, from, values, first, count);
  }

  @Override
  void gatherValues(PagedColumn source, Selection rows, int first) {
    if (source.allOnes) {
      Arrays.fill(values, first, first + rows.count, 1);
      return;
    }
    for (int i = 0; i < rows.count; i++) {
      values[first + i] = source.ints[rows.pages[i]][rows.rows[i]];
    }
  }

  @Override
  void listArrays(PagedColumn pages, int page) {
    pages.ints[page] = values;
    int other = 0;
    for (int row = 0; pages.allOnes && row < size(); row++) {
      other |= values[row] ^ 1;
    }
    pages.allOnes &= other == 0;
  }

  @Override
  void hashValues(int from, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = XXH64.hashInt(values[from + i], hashes[i]);
    }
  }

  @Override
  void write(int first, Places places, RowBuffer out) {
    int width = kind.bytes;
    for (int i = 0; i < places.count; i++) {
      int at = places.positions[i];
      if (at != Places.NULL) {
        switch (width) {
          case Integer.BYTES -> out.putInt(at, values[first + i]);
          case Short.BYTES -> out.putShort(at, (short) values[first + i]);
          default -> out.bytes[at] = (byte) values[first + i];
        }
      }
    }
  }

  @Override
  int slotWidth() {
    return kind.bytes;
  }

  @Override
  int bytesPerRow() {
    return Integer.BYTES;
  }

  @Override
  void resize(int rows) {
    values = Arrays.copyOf(values, rows);
  }

  @Override
  void reorderValues(int[] targets, Scratch scratch) {
    scratch.scatter(values, targets, size());
  }
}
