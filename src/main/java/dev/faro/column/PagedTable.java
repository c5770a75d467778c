package dev.faro.column;

import dev.faro.memory.HeapSize;
import dev.faro.util.Thresholds;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Stores any number of rows as columns in small pages, so that no array is large or ever grows.
 * Each row has an id, by which it can be gathered.
 */
public final class PagedTable {
  private static final int ROW_BITS = 13;
  private static final int MAX_PAGE_ROWS = 1 << ROW_BITS;

  /** Half of the page numbers, which leaves room for the batch that crosses this limit. */
  private static final int FULL_PAGES = 1 << (Integer.SIZE - 2 - ROW_BITS);

  /** A gather stops once its long rows add up to this. */
  private static final int GATHER_BYTES = Thresholds.of(1 << 20, 512);

  /** Shorter rows are not counted, since a full selection of them is small enough. */
  private static final int LONG_ROW_BYTES = GATHER_BYTES / Selection.CAPACITY;

  private final List<DataType> types;
  private final TablePages pages;
  private final Selection selection = new Selection();
  private int[] pageRows = new int[0];

  /** The size of each row of a page, kept only for a page that may have a long row. */
  private int[] @Nullable [] rowBytes = new int[0][];

  private int pageCount;
  private int rows;
  private long pageBytes;
  private long longestRowBytes;

  public PagedTable(List<DataType> types) {
    this.types = types;
    this.pages = new TablePages(types);
  }

  public static int pageOf(int id) {
    return id >>> ROW_BITS;
  }

  /** The row's position within its page. */
  public static int rowOf(int id) {
    return id & (MAX_PAGE_ROWS - 1);
  }

  public int rows() {
    return rows;
  }

  /** Whether it is running out of ids, and must be given no further batch. */
  public boolean isFull() {
    return pageCount >= FULL_PAGES;
  }

  public PagedColumn column(int ordinal) {
    return pages.column(ordinal);
  }

  /** The heap that it occupies. */
  public long heapBytes() {
    return pageBytes + pages.indexBytes() + HeapSize.of(pageRows) + HeapSize.of(rowBytes);
  }

  /** The size of its longest row, or zero if all are too short to have been measured. */
  public long longestRowBytes() {
    return longestRowBytes;
  }

  /** Copies a batch. */
  public void append(Table batch) {
    long largestColumn = 0;
    for (Column column : batch.columns) {
      largestColumn = Math.max(largestColumn, column.usedBytes());
    }
    long parts =
        1 + Math.max(largestColumn / HeapSize.PAGE_BYTES, (batch.rows() - 1) / MAX_PAGE_ROWS);
    int step = (int) ((batch.rows() + parts - 1) / parts);
    for (int from = 0; from < batch.rows(); from += step) {
      Table page = new Table(types);
      page.appendRange(batch, from, Math.min(step, batch.rows() - from));
      addPage(page);
    }
  }

  /** The id of every row, in the order of arrival. */
  public int[] ids() {
    int[] ids = new int[rows];
    for (int page = 0, at = 0; page < pageCount; page++) {
      for (int row = 0; row < pageRows[page]; row++) {
        ids[at++] = page << ROW_BITS | row;
      }
    }
    return ids;
  }

  /**
   * Appends rows to the target in the order of their ids, starting at {@code ids[from]}. It takes
   * as many as make a batch, which is at least one, and returns how many.
   */
  public int gather(int[] ids, int from, Table target) {
    selection.clear();
    long bytes = 0;
    for (int i = from; i < ids.length && !selection.isFull() && bytes < GATHER_BYTES; i++) {
      int[] longRows = rowBytes[pageOf(ids[i])];
      bytes += longRows == null ? 0 : longRows[rowOf(ids[i])];
      selection.add(pageOf(ids[i]), rowOf(ids[i]));
    }
    target.gather(pages, selection);
    return selection.count();
  }

  private void addPage(Table page) {
    if (pageCount == pageRows.length) {
      pageRows = Arrays.copyOf(pageRows, 2 * pageCount + 1);
      rowBytes = Arrays.copyOf(rowBytes, pageRows.length);
    }
    if (page.maxRowBytes() > LONG_ROW_BYTES) {
      int[] sizes = new int[page.rows()];
      page.measureRows(sizes);
      rowBytes[pageCount] = sizes;
      longestRowBytes = Math.max(longestRowBytes, Arrays.stream(sizes).max().orElse(0));
      pageBytes += HeapSize.of(sizes);
    }
    pages.set(pageCount, page);
    pageRows[pageCount++] = page.rows();
    pageBytes += page.heapBytes();
    rows += page.rows();
  }
}
