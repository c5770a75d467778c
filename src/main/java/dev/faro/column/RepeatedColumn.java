package dev.faro.column;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/** A column of arrays, with one child, or of maps, with one child each for keys and values. */
public final class RepeatedColumn extends Column {
  private final Column[] children;
  private int[] offsets = new int[1];
  private int[] elementTargets = new int[0];

  private RepeatedColumn(Column... children) {
    this.children = children;
  }

  static RepeatedColumn ofArrays(Column elements) {
    return new RepeatedColumn(elements);
  }

  static RepeatedColumn ofMaps(Column keys, Column values) {
    return new RepeatedColumn(keys, values);
  }

  public boolean isMap() {
    return children.length == 2;
  }

  @Override
  public List<Column> children() {
    return List.of(children);
  }

  /** Row {@code r} owns each child's rows from {@code offsets()[r]} to {@code offsets()[r + 1]}. */
  public int[] offsets() {
    return offsets;
  }

  @Override
  void append(Slots slots) {
    int first = extend(slots.count);
    // A map is the size of its key array, then that array, then its value array.
    int[] starts = slots.arrayStarts;
    for (int i = 0; i < slots.count; i++) {
      int length = 0;
      if (slots.isNull(i)) {
        setNull(first + i);
      } else {
        starts[i] = slots.start(i) + (isMap() ? Long.BYTES : 0);
        length = (int) slots.longAt(starts[i]);
      }
      offsets[first + i + 1] = offsets[first + i] + length;
    }
    int elements = offsets[first + slots.count] - offsets[first];
    appendElements(slots, starts, elements, children[0]);
    if (isMap()) {
      for (int i = 0; i < slots.count; i++) {
        starts[i] += slots.isNull(i) ? 0 : (int) slots.longAt(starts[i] - Long.BYTES);
      }
      appendElements(slots, starts, elements, children[1]);
    }
  }

  private static void appendElements(Slots slots, int[] starts, int count, Column column) {
    if (PlainArrays.append(slots, starts, count, column)) {
      return;
    }
    int width = column.slotWidth();
    Slots elements = slots.nested();
    elements.count = 0;
    for (int i = 0; i < slots.count; i++) {
      if (slots.isNull(i)) {
        continue;
      }
      int array = starts[i];
      int length = (int) slots.longAt(array);
      int values = array + UnsafeLayout.arrayHeaderBytes(length);
      for (int element = 0; element < length; element++) {
        if (elements.count == Slots.CAPACITY) {
          column.append(elements);
          elements.count = 0;
        }
        boolean isNull = slots.isBitSet(array + Long.BYTES, element);
        elements.positions[elements.count] = isNull ? Slots.NULL : values + element * width;
        elements.origins[elements.count++] = array;
      }
    }
    column.append(elements);
  }

  @Override
  void copyValues(Column source, int from, int count, int first, boolean shared) {
    RepeatedColumn arrays = (RepeatedColumn) source;
    int start = arrays.offsets[from];
    for (int child = 0; child < children.length; child++) {
      children[child].appendRange(
          arrays.children[child], start, arrays.offsets[from + count] - start, shared);
    }
    int shift = offsets[first] - start;
    for (int i = 1; i <= count; i++) {
      offsets[first + i] = arrays.offsets[from + i] + shift;
    }
  }

  @Override
  void gatherValues(PagedColumn source, Selection rows, int first) {
    int[] starts = rows.starts();
    for (int i = 0; i < rows.count; i++) {
      int[] own = source.offsets[rows.pages[i]];
      starts[i] = own[rows.rows[i]];
      // Arrow lets a null array own elements, which are left behind.
      int length = isNull(first + i) ? 0 : own[rows.rows[i] + 1] - starts[i];
      offsets[first + i + 1] = offsets[first + i] + length;
    }
    Selection elements = rows.nested();
    for (int i = 0; i < rows.count; i++) {
      int end = starts[i] + offsets[first + i + 1] - offsets[first + i];
      if (end - starts[i] >= Selection.CAPACITY) {
        // One copy lets the children grow once, where many gathers would leave copies of them.
        gatherElements(source, elements);
        for (int child = 0; child < children.length; child++) {
          children[child].appendRange(
              source.child(child).page(rows.pages[i]), starts[i], end - starts[i], false);
        }
        continue;
      }
      for (int element = starts[i]; element < end; element++) {
        if (elements.isFull()) {
          gatherElements(source, elements);
        }
        elements.add(rows.pages[i], element);
      }
    }
    gatherElements(source, elements);
  }

  private void gatherElements(PagedColumn source, Selection elements) {
    for (int child = 0; child < children.length; child++) {
      children[child].gather(source.child(child), elements);
    }
    elements.clear();
  }

  @Override
  long maxValueBytes() {
    int longest = 0;
    for (int row = 0; row < size(); row++) {
      longest = Math.max(longest, offsets[row + 1] - offsets[row]);
    }
    // Deep nesting multiplies these bounds, which must not overflow.
    return (long) Math.min(Integer.MAX_VALUE, (longest + 1.0) * super.maxValueBytes());
  }

  @Override
  void listArrays(PagedColumn pages, int page) {
    pages.offsets[page] = offsets;
  }

  @Override
  void hashValues(int from, int count, long[] hashes) {
    int first = offsets[from];
    long[] elements = new long[offsets[from + count] - first];
    for (Column child : children) {
      child.hash(first, elements.length, elements);
    }
    for (int i = 0; i < count; i++) {
      long hash = XXH64.hashInt(offsets[from + i + 1] - offsets[from + i], hashes[i]);
      for (int element = offsets[from + i]; element < offsets[from + i + 1]; element++) {
        hash = XXH64.hashLong(elements[element - first], hash);
      }
      hashes[i] = hash;
    }
  }

  @Override
  void addSizes(int first, int count, int[] sizes, int at, Places spare) {
    for (Column child : children) {
      UnsafeArrays.addSizes(this, child, first, count, sizes, at, spare);
    }
    for (int i = 0; isMap() && i < count; i++) {
      sizes[at + i] = UnsafeLayout.plus(sizes[at + i], isNull(first + i) ? 0 : Long.BYTES);
    }
  }

  @Override
  void write(int first, Places places, RowBuffer out) {
    int[] cursors = places.sizes;
    for (int i = 0; i < places.count; i++) {
      cursors[i] = places.ends[i] + (isMap() ? Long.BYTES : 0);
    }
    if (isMap()) {
      UnsafeArrays.write(this, children[0], first, places, cursors, out);
      for (int i = 0; i < places.count; i++) {
        if (!places.isNull(i)) {
          out.putLong(places.ends[i], cursors[i] - places.ends[i] - Long.BYTES);
        }
      }
    }
    UnsafeArrays.write(this, children[children.length - 1], first, places, cursors, out);
    for (int i = 0; i < places.count; i++) {
      if (!places.isNull(i)) {
        places.claim(i, cursors[i] - places.ends[i], out);
      }
    }
  }

  @Override
  void reorderValues(int[] targets, Scratch scratch) {
    int rows = size();
    int[] moved = scratch.ints(rows + 1);
    moved[0] = 0;
    for (int row = 0; row < rows; row++) {
      moved[targets[row] + 1] = offsets[row + 1] - offsets[row];
    }
    for (int row = 0; row < rows; row++) {
      moved[row + 1] += moved[row];
    }
    if (elementTargets.length < offsets[rows]) {
      elementTargets = new int[offsets[rows]];
    }
    for (int row = 0; row < rows; row++) {
      int shift = moved[targets[row]] - offsets[row];
      for (int element = offsets[row]; element < offsets[row + 1]; element++) {
        elementTargets[element] = element + shift;
      }
    }
    System.arraycopy(moved, 0, offsets, 0, rows + 1);
    for (Column child : children) {
      child.reorder(elementTargets, scratch);
    }
  }

  @Override
  void settle(Scratch scratch) {
    elementTargets = new int[0];
    super.settle(scratch);
  }

  @Override
  void reserve(double factor) {
    super.reserve(factor);
    for (Column child : children) {
      child.reserve(factor);
    }
  }

  @Override
  void truncate(int rows) {
    for (Column child : children) {
      child.truncate(offsets[rows]);
    }
    super.truncate(rows);
  }

  @Override
  void clear() {
    super.clear();
    for (Column child : children) {
      child.clear();
    }
  }

  @Override
  long reorderingBytes() {
    long bytes = (long) Integer.BYTES * Math.max(0, children[0].size() - elementTargets.length);
    for (Column child : children) {
      bytes += child.reorderingBytes();
    }
    return bytes;
  }

  @Override
  long sumOfArrays(LongUnaryOperator cost) {
    long bytes =
        super.sumOfArrays(cost) + cost.applyAsLong((long) Integer.BYTES * elementTargets.length);
    for (Column child : children) {
      bytes += child.sumOfArrays(cost);
    }
    return bytes;
  }

  @Override
  long usedBytes() {
    long bytes = super.usedBytes();
    for (Column child : children) {
      bytes += child.usedBytes();
    }
    return bytes;
  }

  @Override
  int longestSize() {
    int longest = size();
    for (Column child : children) {
      longest = Math.max(longest, child.longestSize());
    }
    return longest;
  }

  @Override
  int bytesPerRow() {
    return Integer.BYTES;
  }

  @Override
  void resize(int rows) {
    offsets = Arrays.copyOf(offsets, rows + 1);
  }
}
