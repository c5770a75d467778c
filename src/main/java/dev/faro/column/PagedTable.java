package dev.faro.column;

import static dev.faro.column.TablePages.GATHER_BYTES;

import dev.faro.memory.HeapSize;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;

/**
 * Stores any number of rows as columns in small pages, so that no array is large or ever grows.
 * Each row has an id, by which it can be gathered.
 */
public final class PagedTable {
  private static final int ROW_BITS = 13;
  private static final int MAX_PAGE_ROWS = 1 << ROW_BITS;

  /** No page of a batch of short rows can be larger than the batch. */
  private static final long MAX_UNMEASURED_BYTES = 16L * GATHER_BYTES;

  /** Half of the page numbers, which keeps every id positive. */
  private static final int FULL_PAGES = 1 << (Integer.SIZE - 2 - ROW_BITS);

  private final List<DataType> types;
  private final TablePages pages;
  private final Selection selection = new Selection();
  private final List<Table> tables = new ArrayList<>();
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

  /** Whether it is running out of ids, and must be given no further page. */
  public boolean isFull() {
    return tables.size() >= FULL_PAGES;
  }

  public PagedColumn column(int ordinal) {
    return pages.column(ordinal);
  }

  /** The heap that it occupies. */
  public long heapBytes() {
    return pageBytes + pages.indexBytes();
  }

  /** The size of its longest row, or zero if no row is very long. */
  public long longestRowBytes() {
    return longestRowBytes;
  }

  /**
   * Returns the row at which each page of a batch should end. A very long row gets a page of its
   * own. Each page has its own copy of the strings that its rows share, so all of them together may
   * take far more memory than the batch.
   */
  public static int[] pageEnds(Table batch) {
    IntStream.Builder ends = IntStream.builder();
    if (batch.maxRowBytes() <= GATHER_BYTES && batch.usedBytes() <= MAX_UNMEASURED_BYTES) {
      long largestColumn = 0;
      for (Column column : batch.columns) {
        largestColumn = Math.max(largestColumn, column.usedBytes());
      }
      cutEvenly(0, batch.rows(), largestColumn, ends);
      return ends.build().toArray();
    }
    int[] sizes = batch.gatheredRowBytes();
    int from = 0;
    long bytes = 0;
    for (int row = 0; row < sizes.length; row++) {
      if (sizes[row] > GATHER_BYTES) {
        cutEvenly(from, row, bytes, ends);
        ends.add(row + 1);
        from = row + 1;
        bytes = 0;
      } else {
        bytes += sizes[row];
      }
    }
    cutEvenly(from, batch.rows(), bytes, ends);
    return ends.build().toArray();
  }

  /** Copies the rows of a batch between two of its {@link #pageEnds}. */
  public void addPage(Table batch, int from, int to) {
    Table page = new Table(types);
    page.appendRange(batch, from, to - from);
    int number = tables.size();
    pages.set(number, page);
    if (pages.veryLongRow(number) != null) {
      long bytes = Math.max(pages.longRowBytes(number, 0), page.usedBytes());
      longestRowBytes = Math.max(longestRowBytes, bytes);
    }
    tables.add(page);
    pageBytes += page.heapBytes();
    rows += page.rows();
  }

  /** The id of every row, in the order of arrival. */
  public int[] ids() {
    int[] ids = new int[rows];
    for (int page = 0, at = 0; page < tables.size(); page++) {
      for (int row = 0; row < tables.get(page).rows(); row++) {
        ids[at++] = page << ROW_BITS | row;
      }
    }
    return ids;
  }

  /**
   * Moves the rows within each page into the order of these ids, and replaces the ids. A gather
   * then reads each page from start to end, where it would miss the processor's cache for each
   * value. The ids must be distinct, and rows that they leave out lose theirs.
   */
  public void arrange(int[] ids) {
    int[][] targets = new int[tables.size()][];
    Arrays.setAll(targets, page -> new int[tables.get(page).rows()]);
    int[] taken = new int[tables.size()];
    for (int i = 0; i < ids.length; i++) {
      int page = pageOf(ids[i]);
      // One more than the target, so that zero marks a row that is left out.
      targets[page][rowOf(ids[i])] = taken[page] + 1;
      ids[i] = page << ROW_BITS | taken[page]++;
    }
    Scratch scratch = new Scratch();
    for (int page = 0; page < tables.size(); page++) {
      int[] own = targets[page];
      boolean moves = false;
      for (int row = 0, next = taken[page]; row < own.length; row++) {
        own[row] = own[row] == 0 ? next++ : own[row] - 1;
        moves |= own[row] != row;
      }
      if (moves) {
        arrangePage(page, own, scratch);
      }
    }
  }

  /**
   * Returns a batch of at least one row, in the order of the ids from {@code ids[from]} on. That is
   * the target with new rows, or the page of a very long row, which is thus not copied.
   */
  public Table gather(int[] ids, int from, Table target) {
    target.clear();
    selection.clear();
    long bytes = 0;
    for (int i = from; i < ids.length && !selection.isFull() && bytes < GATHER_BYTES; i++) {
      int page = pageOf(ids[i]);
      int rowBytes = pages.longRowBytes(page, rowOf(ids[i]));
      Table alone = rowBytes > GATHER_BYTES ? pages.veryLongRow(page) : null;
      if (alone != null && i == from) {
        return alone;
      } else if (alone != null) {
        break;
      }
      bytes += rowBytes;
      selection.add(page, rowOf(ids[i]));
    }
    target.gather(pages, selection);
    return target;
  }

  private void arrangePage(int page, int[] targets, Scratch scratch) {
    Table table = tables.get(page);
    pageBytes -= table.heapBytes();
    for (Column column : table.columns) {
      column.reorder(targets, scratch);
      column.settle(scratch);
    }
    pages.set(page, table);
    pageBytes += table.heapBytes();
  }

  /** Cuts rows that take about so many bytes into pages of equal length. */
  private static void cutEvenly(int from, int to, long bytes, IntStream.Builder ends) {
    long parts = 1 + Math.max(bytes / HeapSize.PAGE_BYTES, (to - from - 1) / MAX_PAGE_ROWS);
    int step = (int) ((to - from + parts - 1) / parts);
    for (int start = from; start < to; start += step) {
      ends.add(Math.min(to, start + step));
    }
  }
}
