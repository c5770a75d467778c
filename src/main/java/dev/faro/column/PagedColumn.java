package dev.faro.column;

import dev.faro.memory.HeapSize;
import java.util.Arrays;
import java.util.List;

/** One field of {@link TablePages}: the column of each page, found by the page's number. */
public final class PagedColumn {
  private final PagedColumn[] children;
  private Column[] pages = new Column[0];
  private boolean hasNulls;

  /** For pages of the same type as this column. */
  PagedColumn(Column model) {
    this.children = model.children().stream().map(PagedColumn::new).toArray(PagedColumn[]::new);
  }

  public Column page(int page) {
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
    }
    pages[page] = column;
    hasNulls |= column.nulls() != null;
    List<Column> own = column.children();
    for (int child = 0; child < children.length; child++) {
      children[child].set(page, own.get(child));
    }
  }

  /** The heap of its references to the pages, without the pages. */
  long indexBytes() {
    long bytes = HeapSize.of(pages);
    for (PagedColumn child : children) {
      bytes += child.indexBytes();
    }
    return bytes;
  }
}
