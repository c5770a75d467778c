package dev.faro.operator.sort;

import dev.faro.column.ColumnTypes;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;

/**
 * A column to sort by. It turns each value into words whose order is the value's order in Spark.
 */
public record SortKey(int ordinal, DataType type, boolean descending, boolean nullsFirst)
    implements Serializable {
  /** Of a string, each word holds this many bytes, and then how many were left. */
  private static final int TEXT_BYTES = 7;

  private static final VarHandle BIG_ENDIAN =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** Rows that tie in one level's words are ordered by the next. */
  interface Level {
    /** Sets the word of each of a range of ids. Only text has more than one depth. */
    void load(int[] ids, long[] words, int from, int to, int depth);

    /** Whether rows that share this word have another at the next depth. */
    default boolean continues(long word) {
      return false;
    }
  }

  /** A collation does not order strings by their bytes. */
  public static boolean supports(DataType type) {
    return ColumnTypes.isFlat(type)
        && (!(type instanceof StringType) || type.equals(DataTypes.StringType));
  }

  List<Level> levels(Pile pile) {
    long flip = descending ? -1 : 0;
    List<Level> levels = new ArrayList<>();
    if (pile.hasNull()) {
      levels.add(each(id -> pile.isNull(id) == nullsFirst ? 0 : 1));
    }
    if (pile instanceof Pile.Ints ints) {
      levels.add(
          type instanceof FloatType
              ? each(id -> wordOf(Float.intBitsToFloat(ints.get(id))) ^ flip)
              : (ids, words, from, to, depth) -> {
                for (int i = from; i < to; i++) {
                  words[i] = ints.get(ids[i]) ^ flip;
                }
              });
    } else if (pile instanceof Pile.Longs longs) {
      levels.add(
          type instanceof DoubleType
              ? each(id -> wordOf(Double.longBitsToDouble(longs.get(id))) ^ flip)
              : ofLongs(longs, flip));
    } else if (pile instanceof Pile.Wide wide) {
      levels.add(ofLongs(wide.high, flip));
      levels.add(ofLongs(wide.low, flip ^ Long.MIN_VALUE));
    } else {
      levels.add(new Text((Pile.Bytes) pile, flip ^ Long.MIN_VALUE));
    }
    return levels;
  }

  /** Both zeros are equal, and every NaN is the same and largest. */
  private static long wordOf(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  private static Level ofLongs(Pile.Longs longs, long flip) {
    return (ids, words, from, to, depth) -> {
      for (int i = from; i < to; i++) {
        words[i] = longs.get(ids[i]) ^ flip;
      }
    };
  }

  private static Level each(IntToLongFunction word) {
    return (ids, words, from, to, depth) -> {
      for (int i = from; i < to; i++) {
        words[i] = word.applyAsLong(ids[i]);
      }
    };
  }

  private record Text(Pile.Bytes pile, long flip) implements Level {
    @Override
    public void load(int[] ids, long[] words, int from, int to, int depth) {
      int skipped = depth * TEXT_BYTES;
      for (int i = from; i < to; i++) {
        int left = Math.min(pile.length(ids[i]) - skipped, TEXT_BYTES + 1);
        long bytes = (long) BIG_ENDIAN.get(pile.textOf(ids[i]), pile.start(ids[i]) + skipped);
        words[i] = ((bytes & ~(-1L >>> (Byte.SIZE * Math.min(left, TEXT_BYTES)))) | left) ^ flip;
      }
    }

    @Override
    public boolean continues(long word) {
      return (byte) (word ^ flip) > TEXT_BYTES;
    }
  }
}
