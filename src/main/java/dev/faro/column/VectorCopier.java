package dev.faro.column;

import java.util.List;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * Copies Spark's vectors into columns, a child vector at a time, until a budget of bytes is spent.
 */
final class VectorCopier {
  /** The elements of arrays are listed, and then copied, this many at a time. */
  private static final int ELEMENTS_PER_STEP = 4 * Slots.CAPACITY;

  private final Scratch scratch;
  private long room;

  VectorCopier(long maxBytes, Scratch scratch) {
    this.room = maxBytes;
    this.scratch = scratch;
  }

  /** Only the vectors of Spark's own readers say where the elements of an array are. */
  static boolean canCopyNested(ColumnVector vector) {
    return vector instanceof WritableColumnVector;
  }

  /** The bytes that a row of these columns takes, without its text and its arrays' elements. */
  static long fixedBytesOf(List<Column> columns) {
    long bytes = 1;
    for (Column column : columns) {
      bytes +=
          column instanceof CompositeColumn
              ? fixedBytesOf(column.children())
              : column.bytesPerRow();
    }
    return bytes;
  }

  /** What is left of the budget. */
  long room() {
    return room;
  }

  /**
   * Appends the rows of a vector that a range of {@code rows} lists, and returns how many fitted
   * the budget. That may be none if the column is nested.
   */
  int append(Column column, ColumnVector vector, int[] rows, int from, int count) {
    if (column instanceof FlatColumn fixed) {
      fixed.append(vector, rows, from, count);
      return count;
    } else if (column instanceof BytesColumn text) {
      long before = text.entries().usedBytes();
      int taken = text.append(vector, rows, from, count, room, scratch);
      spend(text.entries().usedBytes() - before);
      return taken;
    } else if (column instanceof StructColumn structs) {
      return appendStructs(structs, vector, rows, from, count);
    }
    return appendArrays((RepeatedColumn) column, (WritableColumnVector) vector, rows, from, count);
  }

  private int appendStructs(
      StructColumn structs, ColumnVector vector, int[] rows, int from, int count) {
    int first = structs.extend(count);
    int[] present = new int[count];
    int fields = 0;
    for (int i = 0; i < count; i++) {
      if (vector.isNullAt(rows[from + i])) {
        structs.setNull(first + i);
      } else {
        present[fields++] = rows[from + i];
      }
    }
    for (int part = 0; part < structs.parts.length; part++) {
      fields = append(structs.parts[part], vector.getChild(part), present, 0, fields);
    }
    int taken = count;
    while (structs.partRow(first + taken) > structs.partRow(first) + fields) {
      taken--;
    }
    structs.truncate(first + taken);
    return taken;
  }

  private int appendArrays(
      RepeatedColumn arrays, WritableColumnVector vector, int[] rows, int from, int count) {
    int first = arrays.extend(count);
    int[] offsets = arrays.offsets();
    List<Column> children = arrays.children();
    long elementBytes = fixedBytesOf(children);
    int taken = 0;
    for (;
        taken < count && elementBytes * (offsets[first + taken] - offsets[first]) <= room;
        taken++) {
      int length = 0;
      if (vector.isNullAt(rows[from + taken])) {
        arrays.setNull(first + taken);
      } else {
        length = vector.getArrayLength(rows[from + taken]);
      }
      offsets[first + taken + 1] = Math.addExact(offsets[first + taken], length);
    }
    for (int child = 0; child < children.size(); child++) {
      Column elements = children.get(child);
      int[] step = new int[Math.min(ELEMENTS_PER_STEP, offsets[first + taken] - offsets[first])];
      int row = 0;
      for (int next = offsets[first]; next < offsets[first + taken] && next == elements.size(); ) {
        int listed = 0;
        for (; listed < step.length && next < offsets[first + taken]; listed++, next++) {
          while (next == offsets[first + row + 1]) {
            row++;
          }
          step[listed] = vector.getArrayOffset(rows[from + row]) + next - offsets[first + row];
        }
        append(elements, vector.getChild(child), step, 0, listed);
      }
      while (offsets[first + taken] > elements.size()) {
        taken--;
      }
    }
    arrays.truncate(first + taken);
    spend(elementBytes * (offsets[first + taken] - offsets[first]));
    return taken;
  }

  private void spend(long bytes) {
    room = Math.max(0, room - bytes);
  }
}
