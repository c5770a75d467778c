package dev.faro.operator.aggregate;

import dev.faro.column.ColumnTypes;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/**
 * A group as a run of words: a bit for each field that is null, its keys, and then its buffers. A
 * wide decimal takes two words, and text is its number in a {@link BytesDictionary}. A null is
 * zero, so keys are equal if their words are.
 */
public final class RowLayout {
  public static final int MAX_FIELDS = Long.SIZE;

  final List<DataType> types;

  /** Each field's first word. */
  final int[] places;

  /** The fields that are strings or binary. */
  final int[] textFields;

  final int width;

  /** The word after the last key. */
  final int keysEnd;

  /** The keys' bits among those of the nulls. */
  final long keyBits;

  /** The types are flat, and start with at least one key. */
  RowLayout(List<DataType> types, int keys) {
    this.types = types;
    this.places = new int[types.size()];
    int next = 1;
    for (int field = 0; field < places.length; field++) {
      places[field] = next;
      DataType type = types.get(field);
      next += type instanceof DecimalType && !ColumnTypes.isLongDecimal(type) ? 2 : 1;
    }
    this.textFields =
        IntStream.range(0, types.size())
            .filter(field -> ColumnTypes.isBytes(types.get(field)))
            .toArray();
    this.width = next;
    this.keysEnd = keys < places.length ? places[keys] : next;
    this.keyBits = -1L >>> (Long.SIZE - keys);
  }

  boolean hasBuffers() {
    return keysEnd < width;
  }
}
