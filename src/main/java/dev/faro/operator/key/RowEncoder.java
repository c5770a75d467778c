package dev.faro.operator.key;

import dev.faro.column.ByteEntries;
import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.Table;
import java.util.Arrays;

/**
 * Converts between batches of columns and the fixed-width rows of a hash table, a column at a time.
 */
public final class RowEncoder {
  /** Gives each distinct string an id. */
  public interface StringIds {
    /** Sets the id of each of the first {@code count} entries that {@code wanted} lists. */
    void lookUp(ByteEntries entries, int[] wanted, int count, int[] idOfEntry);
  }

  /** Gives back the string that an id stands for. */
  public interface Strings {
    /** Adds the string to the entries, and returns its number there. */
    int copyTo(int id, ByteEntries entries);
  }

  private static final int NOT_LOOKED_UP = Integer.MIN_VALUE;

  private final RowLayout layout;
  private final Table table;
  private final StringIds strings;

  /** For each column of strings, the id of each entry, so that a repeated one is hashed once. */
  private final int[][] idOfEntry;

  /** An encoder for one table, which must not change while it is in use. */
  public RowEncoder(RowLayout layout, Table table, StringIds strings) {
    this.layout = layout;
    this.table = table;
    this.strings = strings;
    this.idOfEntry = new int[layout.types().size()][];
    for (int field = 0; field < idOfEntry.length; field++) {
      if (table.columns().get(field) instanceof BytesColumn text) {
        idOfEntry[field] = new int[text.entries().count()];
        Arrays.fill(idOfEntry[field], NOT_LOOKED_UP);
      }
    }
  }

  /** Writes a range of the table's rows end to end, from the start of {@code words}. */
  public void encode(int from, int count, long[] words) {
    int width = layout.width();
    for (int i = 0; i < count; i++) {
      words[i * width] = 0;
    }
    for (int field = 0; field < idOfEntry.length; field++) {
      Column column = table.columns().get(field);
      layout.encoder(field).encode(column, from, count, words, layout.offset(field), width);
      if (column instanceof BytesColumn text) {
        replaceEntriesByIds(text.entries(), field, count, words);
      }
      byte[] nulls = column.nulls();
      for (int i = 0; nulls != null && i < count; i++) {
        if (nulls[from + i] != 0) {
          layout.setNull(words, i * width, field);
        }
      }
    }
  }

  /** Appends to a table the rows that lie end to end in {@code words}, from {@code at}. */
  public static void decode(
      RowLayout layout, long[] words, int at, int count, Strings strings, Table target) {
    int width = layout.width();
    long nullFields = 0;
    for (int i = 0; i < count; i++) {
      nullFields |= words[at + i * width];
    }
    for (int field = 0; field < target.columns().size(); field++) {
      Column column = target.columns().get(field);
      int first =
          layout.encoder(field).decode(words, at + layout.offset(field), width, count, column);
      if ((nullFields >>> field & 1) != 0) {
        byte[] nulls = column.nullsToSet();
        for (int i = 0; i < count; i++) {
          nulls[first + i] = (byte) (words[at + i * width] >>> field & 1);
        }
      }
      if (column instanceof BytesColumn text) {
        int[] ids = text.ids();
        for (int row = first; row < first + count; row++) {
          ids[row] = text.isNull(row) ? 0 : strings.copyTo(ids[row], text.entries());
        }
      }
    }
    target.addRows(count);
  }

  private void replaceEntriesByIds(ByteEntries entries, int field, int count, long[] words) {
    int[] ids = idOfEntry[field];
    int[] wanted = new int[count];
    int unknown = 0;
    for (int i = 0, at = layout.offset(field); i < count; i++, at += layout.width()) {
      int entry = (int) words[at];
      if (ids[entry] == NOT_LOOKED_UP) {
        ids[entry] = 0;
        wanted[unknown++] = entry;
      }
    }
    strings.lookUp(entries, wanted, unknown, ids);
    for (int i = 0, at = layout.offset(field); i < count; i++, at += layout.width()) {
      words[at] = ids[(int) words[at]];
    }
  }
}
