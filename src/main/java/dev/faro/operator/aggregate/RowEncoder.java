package dev.faro.operator.aggregate;

import dev.faro.column.ByteEntries;
import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.Table;
import dev.faro.column.WideDecimalColumn;
import java.util.Arrays;

/** Turns the rows of one batch into words, a column at a time. */
final class RowEncoder {
  private final RowLayout layout;
  private final BytesDictionary texts;
  private final Table batch;

  /** For each column of text, the id of each entry that a row has named. */
  private final int[][] idOfEntry;

  RowEncoder(RowLayout layout, BytesDictionary texts, Table batch) {
    this.layout = layout;
    this.texts = texts;
    this.batch = batch;
    this.idOfEntry = new int[layout.places.length][];
    for (int field = 0; field < idOfEntry.length; field++) {
      if (batch.columns().get(field) instanceof BytesColumn text) {
        idOfEntry[field] = new int[text.entries().count()];
        Arrays.fill(idOfEntry[field], HashIndex.NONE);
      }
    }
  }

  /** Puts some rows end to end. */
  void load(int from, int count, long[] words) {
    int width = layout.width;
    for (int i = 0; i < count; i++) {
      words[i * width] = 0;
    }
    for (int field = 0; field < idOfEntry.length; field++) {
      Column column = batch.columns().get(field);
      int place = layout.places[field];
      if (column instanceof IntColumn ints) {
        int[] values = ints.values();
        for (int i = 0; i < count; i++) {
          words[i * width + place] = values[from + i];
        }
      } else if (column instanceof LongColumn longs) {
        spread(longs.values(), from, count, words, place);
      } else if (column instanceof WideDecimalColumn wide) {
        spread(wide.high(), from, count, words, place);
        spread(wide.low(), from, count, words, place + 1);
      } else {
        loadText(field, from, count, words);
      }
      markNulls(field, from, count, words);
    }
  }

  private void spread(long[] values, int from, int count, long[] words, int place) {
    for (int i = 0; i < count; i++) {
      words[i * layout.width + place] = values[from + i];
    }
  }

  private void loadText(int field, int from, int count, long[] words) {
    BytesColumn column = (BytesColumn) batch.columns().get(field);
    ByteEntries entries = column.entries();
    int[] known = idOfEntry[field];
    for (int i = 0; i < count; i++) {
      int entry = column.ids()[from + i];
      if (known[entry] == HashIndex.NONE) {
        known[entry] = texts.idOf(entries.bytes(), entries.offsets()[entry], entries.length(entry));
      }
      words[i * layout.width + layout.places[field]] = known[entry];
    }
  }

  private void markNulls(int field, int from, int count, long[] words) {
    Column column = batch.columns().get(field);
    byte[] nulls = column.nulls();
    int last = layout.places[field] + (column instanceof WideDecimalColumn ? 1 : 0);
    for (int i = 0; nulls != null && i < count; i++) {
      if (nulls[from + i] != 0) {
        int at = i * layout.width;
        words[at] |= 1L << field;
        words[at + layout.places[field]] = 0;
        words[at + last] = 0;
      }
    }
  }
}
