package dev.faro.column;

import dev.faro.memory.HeapSize;
import dev.faro.util.Thresholds;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/** A batch of rows, held as one {@link Column} per field. It is not thread-safe. */
public final class Table {
  private static final long SPARE_BYTES = Thresholds.of(4 << 20, 1024);

  /** A column's own objects take about this much for each array that they refer to. */
  private static final int OBJECT_BYTES_PER_ARRAY = 20;

  final Column[] columns;
  final Scratch scratch = new Scratch();
  private final List<DataType> types;
  private final List<Column> columnList;
  private int rows;

  public Table(List<DataType> types) {
    this(types, types.stream().map(ColumnTypes::newColumn).toArray(Column[]::new));
  }

  private Table(List<DataType> types, Column[] columns) {
    this.types = types;
    this.columns = columns;
    this.columnList = Collections.unmodifiableList(Arrays.asList(columns));
  }

  /** Returns a table of one row, in which every value is null. */
  public static Table ofNulls(List<DataType> types) {
    UnsafeRow row =
        UnsafeRow.createFromByteArray(UnsafeLayout.fixedRowBytes(types.size()), types.size());
    IntStream.range(0, types.size()).forEach(row::setNullAt);
    Table table = new Table(types);
    RowStage stage = new RowStage();
    stage.add(row);
    stage.drainTo(table);
    return table;
  }

  public List<DataType> types() {
    return types;
  }

  public List<Column> columns() {
    return columnList;
  }

  /** A view of one column, to be read until this table changes. */
  public Table only(int ordinal) {
    return select(List.of(ordinal));
  }

  /** A view of some columns in any order, to be read until this table changes. */
  public Table select(List<Integer> ordinals) {
    Table view =
        new Table(
            ordinals.stream().map(types::get).toList(),
            ordinals.stream().map(ordinal -> columns[ordinal]).toArray(Column[]::new));
    view.rows = rows;
    return view;
  }

  /** A view of its columns followed by those of another table of as many rows. */
  public Table beside(Table other) {
    Table view =
        new Table(
            Stream.concat(types.stream(), other.types.stream()).toList(),
            Stream.concat(columnList.stream(), other.columnList.stream()).toArray(Column[]::new));
    view.rows = rows;
    return view;
  }

  public int rows() {
    return rows;
  }

  /** Records rows that were appended to every column. A table may have rows and no columns. */
  public void addRows(int count) {
    rows = Math.addExact(rows, count);
  }

  /** Appends a range of the rows of another table of the same types. */
  public void appendRange(Table source, int from, int count) {
    appendRange(source, from, count, /* shared= */ false);
  }

  void appendRange(Table source, int from, int count, boolean shared) {
    for (int ordinal = 0; ordinal < columns.length; ordinal++) {
      columns[ordinal].appendRange(source.columns[ordinal], from, count, shared);
    }
    addRows(count);
  }

  /** Appends the selected rows of some tables of the same types, in the order of the selection. */
  public void gather(TablePages source, Selection selection) {
    for (int ordinal = 0; ordinal < columns.length; ordinal++) {
      gatherColumn(ordinal, source, selection);
    }
    addRows(selection.count);
  }

  /** Does the same for one column. Call {@link #addRows} once all columns are as long. */
  public void gatherColumn(int ordinal, TablePages source, Selection selection) {
    PagedColumn pages = source.column(ordinal);
    if (!selection.hasLongRuns()) {
      columns[ordinal].gather(pages, selection);
      return;
    }
    for (int start = 0, end; start < selection.count; start = end) {
      end = selection.endOfRun(start);
      Column page = pages.page(selection.pages[start]);
      columns[ordinal].appendRange(page, selection.rows[start], end - start, /* shared= */ false);
    }
  }

  /** Makes room, in one step, for this many times its rows, if they are like those it has. */
  public void reserve(double factor) {
    for (Column column : columns) {
      column.reserve(factor);
    }
  }

  /**
   * Forgets the rows, and keeps the arrays if those rows had use for them. Otherwise each column
   * would keep its largest, and columns that are long in turn would add up without limit.
   */
  public void clear() {
    clearKeeping(Long.MAX_VALUE);
  }

  /** As {@link #clear}, but never keeps arrays of more than so many bytes in all. */
  public void clearKeeping(long bytes) {
    if (rows > 0 && allocatedBytes() > Math.min(bytes, 3 * usedBytes() + SPARE_BYTES)) {
      Arrays.setAll(columns, ordinal -> ColumnTypes.newColumn(types.get(ordinal)));
    }
    rows = 0;
    for (Column column : columns) {
      column.clear();
    }
  }

  /** Moves each row {@code r}, and its entry in {@code rowValues}, to {@code targets[r]}. */
  public void reorder(int[] targets, int[] rowValues) {
    scratch.scatter(rowValues, targets, rows);
    for (Column column : columns) {
      column.reorder(targets, scratch);
    }
  }

  /**
   * A stable counting sort, which moves {@code rowValues} too and overwrites {@code partitions}.
   *
   * @return where each partition's rows end
   */
  public int[] sortByPartition(int[] partitions, int partitionCount, int[] rowValues) {
    int[] next = new int[partitionCount];
    for (int row = 0; row < rows; row++) {
      next[partitions[row]]++;
    }
    boolean onePartition = rows == 0 || next[partitions[0]] == rows;
    for (int partition = 0, start = 0; partition < next.length; partition++) {
      int size = next[partition];
      next[partition] = start;
      start += size;
    }
    for (int row = 0; row < rows; row++) {
      partitions[row] = next[partitions[row]]++;
    }
    if (!onePartition) {
      reorder(partitions, rowValues);
    }
    return next;
  }

  /** Puts each row's size as an {@code UnsafeRow} in {@code sizes}. */
  public void measureRows(int[] sizes) {
    measureRows(0, sizes, new Places());
  }

  void measureRows(int from, int[] sizes, Places spare) {
    for (int first = from; first < rows; first += Places.CAPACITY) {
      int count = Math.min(Places.CAPACITY, rows - first);
      StructColumn.measureRows(columns, first, count, sizes, first, spare);
    }
  }

  /**
   * The size of each row once it is gathered, which copies a string for every value that shares it.
   * That is its size as an {@code UnsafeRow}, or more where bytes and booleans take four each.
   */
  public int[] gatheredRowBytes() {
    int[] sizes = new int[rows];
    measureRows(sizes);
    double scale = (double) usedBytes() / Arrays.stream(sizes).asLongStream().sum();
    if (scale > 1) {
      Arrays.setAll(sizes, row -> (int) (sizes[row] * scale));
    }
    return sizes;
  }

  /** A bound on the size of any one row, which takes far less time than measuring each. */
  public long maxRowBytes() {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column.maxValueBytes();
    }
    return bytes;
  }

  /** The bytes that hold values. */
  public long usedBytes() {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column.usedBytes();
    }
    return bytes;
  }

  /** The bytes in the arrays of the columns, with their spare capacity. */
  public long allocatedBytes() {
    return sumOfArrays(LongUnaryOperator.identity());
  }

  /** The heap that the columns occupy, with their objects and with G1's rounding of each array. */
  public long heapBytes() {
    return sumOfArrays(bytes -> HeapSize.ofArray(bytes) + OBJECT_BYTES_PER_ARRAY);
  }

  private long sumOfArrays(LongUnaryOperator cost) {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column.sumOfArrays(cost);
    }
    return bytes;
  }

  /** The heap that the table holds now, with what {@link #reorder} would add. */
  public long footprint() {
    long bytes = allocatedBytes();
    int longest = rows;
    for (Column column : columns) {
      bytes += column.reorderingBytes();
      longest = Math.max(longest, column.longestSize());
    }
    return bytes + Math.max(scratch.allocatedBytes(), (long) longest * Scratch.BYTES_PER_ROW);
  }
}
