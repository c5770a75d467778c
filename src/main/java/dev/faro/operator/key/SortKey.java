package dev.faro.operator.key;

import dev.faro.column.Column;
import dev.faro.column.Table;
import java.io.Serializable;
import java.util.List;

/** A column to sort by, with its direction and the place of its nulls. */
public record SortKey(int ordinal, KeyEncoder encoder, boolean descending, boolean nullsFirst)
    implements Serializable {

  /** Compares two rows by a list of keys. */
  public static int compare(
      List<SortKey> keys, Table left, int leftRow, Table right, int rightRow) {
    int order = 0;
    for (int i = 0; order == 0 && i < keys.size(); i++) {
      order = keys.get(i).compare(left, leftRow, right, rightRow);
    }
    return order;
  }

  /** A word that orders the rows with a null before or after all others. */
  public long nullWord(Column column, int row) {
    return column.isNull(row) == nullsFirst ? 0 : 1;
  }

  /** A value's order word in this key's direction. All nulls have the same words. */
  public long word(Column column, int row, int index) {
    return encoder.orderWord(column, row, index) ^ flip();
  }

  /** Whether rows that have this word at this index have another after it. */
  public boolean hasNextWord(long word, int index) {
    return encoder.hasNextWord(word ^ flip(), index);
  }

  /** One word that decides most comparisons. Rows with equal prefixes must be compared in full. */
  public long prefix(Table table, int row) {
    Column column = table.columns().get(ordinal);
    if (column.isNull(row)) {
      return nullsFirst ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return word(column, row, 0);
  }

  private int compare(Table leftTable, int leftRow, Table rightTable, int rightRow) {
    Column left = leftTable.columns().get(ordinal);
    Column right = rightTable.columns().get(ordinal);
    if (left.isNull(leftRow) || right.isNull(rightRow)) {
      return Long.compare(nullWord(left, leftRow), nullWord(right, rightRow));
    }
    int order = encoder.compare(left, leftRow, right, rightRow);
    return descending ? -order : order;
  }

  private long flip() {
    return descending ? -1 : 0;
  }
}
