package dev.faro.operator.aggregate;

import dev.faro.util.Thresholds;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * A few groups that have left their table. They have their own copy of their strings, so the table
 * can spill and free all its memory while they are read.
 */
final class TakenGroups implements Iterator<InternalRow> {
  private static final int MAX_TEXT_BYTES = Thresholds.of(256 << 10, 32);

  private final BufferPair row;
  private final long[] page;
  private final int width;
  private final int end;
  private int at;

  /**
   * Takes the page's groups from the word {@code start} to at most {@code limit}, and always one.
   */
  TakenGroups(RowLayout layout, BytesDictionary texts, long[] page, int start, int limit) {
    this.page = page;
    this.width = layout.width;
    this.at = start;
    int next = start;
    int textBytes = 0;
    for (; next < limit && textBytes < MAX_TEXT_BYTES; next += width) {
      for (int field : layout.textFields) {
        textBytes +=
            isNull(next, field) ? 0 : texts.length((int) page[next + layout.places[field]]);
      }
    }
    this.end = next;
    byte[] text = new byte[textBytes];
    int filled = 0;
    for (int field : layout.textFields) {
      for (int group = start; group < end; group += width) {
        if (!isNull(group, field)) {
          int word = group + layout.places[field];
          int length = texts.copy((int) page[word], text, filled);
          page[word] = BufferPair.span(filled, length);
          filled += length;
        }
      }
    }
    this.row = BufferPair.forOutput(layout, text);
  }

  int remaining() {
    return (end - at) / width;
  }

  @Override
  public boolean hasNext() {
    return at < end;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    row.pointTo(page, at);
    at += width;
    return row;
  }

  private boolean isNull(int group, int field) {
    return (page[group] >>> field & 1) != 0;
  }
}
