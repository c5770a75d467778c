package dev.faro.operator.key;

import dev.faro.column.PagedColumn;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;

/**
 * A column to sort by, with its direction and the place of its nulls. Its methods take that
 * column's pages, and a row as a page and a position in it.
 */
public record SortKey(int ordinal, KeyEncoder encoder, boolean descending, boolean nullsFirst)
    implements Serializable {

  /** Converts one of Spark's keys, which must be a column that has been bound to its position. */
  public static SortKey of(SortOrder key) {
    return of(key, ((BoundReference) key.child()).ordinal());
  }

  /** Converts one of Spark's keys, whose values are in the column at this position. */
  public static SortKey of(SortOrder key, int ordinal) {
    return new SortKey(
        ordinal,
        KeyEncoder.of(key.dataType()),
        !key.isAscending(),
        key.nullOrdering() instanceof NullsFirst$);
  }

  /** A word that orders the rows with a null before or after all others. */
  public long nullWord(PagedColumn column, int page, int row) {
    return column.isNull(page, row) == nullsFirst ? 0 : 1;
  }

  /** A value's order word in this key's direction. All nulls have the same words. */
  public long word(PagedColumn column, int page, int row, int index) {
    return encoder.orderWord(column, page, row, index) ^ flip();
  }

  /** Whether rows that have this word at this index have another after it. */
  public boolean hasNextWord(long word, int index) {
    return encoder.hasNextWord(word ^ flip(), index);
  }

  /** One word that decides most comparisons. Rows with equal prefixes must be compared in full. */
  public long prefix(PagedColumn column, int page, int row) {
    if (column.isNull(page, row)) {
      return nullsFirst ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return word(column, page, row, 0);
  }

  public int compare(PagedColumn column, int leftPage, int leftRow, int rightPage, int rightRow) {
    if (column.isNull(leftPage, leftRow) || column.isNull(rightPage, rightRow)) {
      return Long.compare(
          nullWord(column, leftPage, leftRow), nullWord(column, rightPage, rightRow));
    }
    int order = encoder.compare(column, leftPage, leftRow, rightPage, rightRow);
    return descending ? -order : order;
  }

  private long flip() {
    return descending ? -1 : 0;
  }
}
