package dev.faro.column;

import dev.faro.memory.HeapSize;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives random access to one column's values across the many batches that a sort or a merge holds.
 */
public final class PagedColumn {
  /** Stands for the ids of a page whose rows each have the next entry, which saves a cache miss. */
  static final int[] ROW_ORDER = {};

  /** The number of its arrays that have an element for each page. */
  private static final int INDEXES = 6;

  private final PagedColumn[] children;
  private Column[] pages = new Column[0];
  private boolean hasNulls;

  /**
   * Whether an {@link IntColumn} has only ever held the value 1, as a flag of {@code first} does.
   */
  boolean allOnes = true;

  // The arrays of each page, so that a gather reaches a value without loading its column's objects.
  byte[] @Nullable [] nulls = {};
  int[][] ints = {};
  long[][] longs = {};
  int[][] offsets = {};
  byte[][] bytes = {};

  /** For pages of the same type as this column. */
  PagedColumn(Column model) {
    this.children = model.children().stream().map(PagedColumn::new).toArray(PagedColumn[]::new);
  }

  public boolean isNull(int page, int row) {
    byte[] marks = nulls[page];
    return marks != null && marks[row] != 0;
  }

  /** A value of an {@link IntColumn}. */
  public int intAt(int page, int row) {
    return ints[page][row];
  }

  /** A value of a {@link LongColumn}. */
  public long longAt(int page, int row) {
    return longs[page][row];
  }

  /** The entry of a row of a {@link BytesColumn}. */
  public int entryAt(int page, int row) {
    int[] ids = ints[page];
    return ids == ROW_ORDER ? row + 1 : ids[row];
  }

  /** The {@link ByteEntries#offsets} of a page of a {@link BytesColumn}. */
  public int[] offsets(int page) {
    return offsets[page];
  }

  /** The {@link ByteEntries#bytes} of a page of a {@link BytesColumn}. */
  public byte[] bytes(int page) {
    return bytes[page];
  }

  Column page(int page) {
    return pages[page];
  }

  /** False if no page has ever had a null. */
  public boolean hasNulls() {
    return hasNulls;
  }

  /** The pages of a struct's field, of an array's elements, or of a part of a value. */
  public PagedColumn child(int index) {
    return children[index];
  }

  void set(int page, Column column) {
    if (page >= pages.length) {
      pages = Arrays.copyOf(pages, 2 * page + 1);
      nulls = Arrays.copyOf(nulls, pages.length);
      ints = Arrays.copyOf(ints, pages.length);
      longs = Arrays.copyOf(longs, pages.length);
      offsets = Arrays.copyOf(offsets, pages.length);
      bytes = Arrays.copyOf(bytes, pages.length);
    }
    pages[page] = column;
    nulls[page] = column.nulls();
    column.listArrays(this, page);
    hasNulls |= column.nulls() != null;
    List<Column> own = column.children();
    for (int child = 0; child < children.length; child++) {
      children[child].set(page, own.get(child));
    }
  }

  /** The heap of its references to the pages, without the pages. */
  long indexBytes() {
    long total = INDEXES * HeapSize.of(pages);
    for (PagedColumn child : children) {
      total += child.indexBytes();
    }
    return total;
  }
}
