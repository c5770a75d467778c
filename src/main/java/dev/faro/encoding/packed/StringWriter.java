package dev.faro.encoding.packed;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import dev.faro.column.ByteEntries;
import dev.faro.column.ByteStrings;
import dev.faro.column.BytesColumn;
import dev.faro.frame.ByteSink;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.jspecify.annotations.Nullable;

/** Encodes a range of a column of strings, with a dictionary and as hexadecimal where it can. */
final class StringWriter {
  /** In place of a length: the string has the frame's {@link HexShape}. */
  static final int SHAPED = 1;

  /** So many strings are looked at for a shape, since one may be a placeholder such as "none". */
  private static final int PROBES = 3;

  /** So much text stays in the processor's cache. */
  private static final int CACHED_BYTES = 256 << 10;

  private final ByteSink numbers;
  private final ByteSink text;
  private final IntegerPacker packer;

  /**
   * For each of a column's entries, its code in the current dictionary plus one, or zero if it has
   * no code.
   */
  private final int[] codeOfEntry = new int[ByteEntries.MAX_SHARED];

  private final int[] entryOfCode = new int[ByteEntries.MAX_SHARED];
  private final Dictionary byHash = new Dictionary();
  private final ByteSink packed = new ByteSink();

  @SuppressWarnings("UnusedVariable") // It keeps the JIT from dropping loads.
  private int touched;

  private int[] ids = new int[0];
  private int[] codes = new int[0];
  private int[] lengths = new int[0];
  private int[] starts = new int[0];

  StringWriter(ByteSink numbers, ByteSink text, IntegerPacker packer) {
    this.numbers = numbers;
    this.text = text;
    this.packer = packer;
  }

  void write(BytesColumn column, int from, int rows, byte @Nullable [] nulls) {
    int count = gatherIds(column, from, rows, nulls);
    ByteEntries entries = column.entries();
    // A dictionary is worthwhile once 25% of the rows repeat a value.
    int maxDistinct = count - (count + 3) / 4;
    int distinct = entries.count() <= ByteEntries.MAX_SHARED ? codeByEntry(count) : count;
    if (distinct <= maxDistinct) {
      locate(entries, entryOfCode, distinct);
    } else {
      locate(entries, ids, count);
      distinct = codeByContent(entries.bytes(), count, maxDistinct);
    }
    int strings = distinct > 0 ? distinct : count;
    HexShape shape = findShape(entries.bytes(), strings);
    numbers.putVarLong(2L * distinct + (shape == null ? 0 : 1));
    if (distinct > 0) {
      packer.pack(codes, 0, count, null, 0);
    }
    if (shape == null) {
      packer.pack(lengths, 0, strings, null, 0);
      copyText(entries.bytes(), strings);
    } else {
      shape.write(numbers);
      packShaped(shape, entries.bytes(), strings);
      packer.pack(lengths, 0, strings, null, 0);
      numbers.put(packed.bytes(), 0, packed.length());
    }
  }

  /** Fills {@link #ids} with the entries of the rows that are not null, and returns their count. */
  private int gatherIds(BytesColumn column, int from, int rows, byte @Nullable [] nulls) {
    if (ids.length < rows) {
      ids = new int[rows + rows / 4];
      codes = new int[ids.length];
      lengths = new int[ids.length];
      starts = new int[ids.length];
    }
    int[] all = column.ids();
    if (nulls == null) {
      System.arraycopy(all, from, ids, 0, rows);
      return rows;
    }
    int count = 0;
    for (int row = from; row < from + rows; row++) {
      ids[count] = all[row];
      count += 1 - nulls[row];
    }
    return count;
  }

  /** Fills {@link #entryOfCode} and {@link #codes}, and returns the number of codes. */
  private int codeByEntry(int count) {
    int distinct = 0;
    for (int i = 0; i < count; i++) {
      int entry = ids[i];
      if (codeOfEntry[entry] == 0) {
        entryOfCode[distinct++] = entry;
        codeOfEntry[entry] = distinct;
      }
      codes[i] = codeOfEntry[entry] - 1;
    }
    for (int code = 0; code < distinct; code++) {
      codeOfEntry[entryOfCode[code]] = 0;
    }
    return distinct;
  }

  /**
   * Fills {@link #codes}, keeps only the distinct ones among the located strings, and returns their
   * count. If too few repeat, it keeps all and returns zero. A column of many values has equal
   * strings in different entries, and those of a key meet in one partition.
   */
  private int codeByContent(byte[] source, int count, int maxDistinct) {
    IntToLongFunction hashAt =
        i -> XXH64.hashUnsafeBytes(source, (long) BYTE_ARRAY_OFFSET + starts[i], lengths[i], 0);
    if (!byHash.assign(hashAt, count, maxDistinct, codes)) {
      return 0;
    }
    int[] firsts = byHash.firsts();
    for (int i = 0; i < count; i++) {
      int first = firsts[codes[i]];
      if (ids[i] != ids[first] && !areEqual(source, i, first)) {
        return 0;
      }
    }
    for (int code = 0; code < byHash.size(); code++) {
      starts[code] = starts[firsts[code]];
      lengths[code] = lengths[firsts[code]];
    }
    return byHash.size();
  }

  private boolean areEqual(byte[] source, int a, int b) {
    return Arrays.equals(
        source, starts[a], starts[a] + lengths[a], source, starts[b], starts[b] + lengths[b]);
  }

  /** Fills {@link #starts} and {@link #lengths}, and loads those strings into the cache. */
  private void locate(ByteEntries entries, int[] wanted, int count) {
    int[] offsets = entries.offsets();
    for (int i = 0; i < count; i++) {
      starts[i] = offsets[wanted[i]];
      lengths[i] = offsets[wanted[i] + 1] - starts[i];
    }
    byte[] source = entries.bytes();
    for (int i = 0; source.length > CACHED_BYTES && i < count; i++) {
      touched += ByteStrings.touch(source, starts[i], lengths[i]);
    }
  }

  /** Returns the shape that most of a few strings that are not empty have, if there is one. */
  private @Nullable HexShape findShape(byte[] source, int count) {
    HexShape earlier = null;
    for (int probe = 0, i = 0; probe < PROBES; probe++, i++) {
      i = Math.max(i, probe * (count / PROBES));
      while (i < count && lengths[i] == 0) {
        i++;
      }
      HexShape shape = i < count ? HexShape.of(source, starts[i], lengths[i]) : null;
      if (shape != null && shape.equals(earlier)) {
        return shape;
      }
      earlier = shape == null ? earlier : shape;
    }
    return null;
  }

  private void copyText(byte[] source, int count) {
    long total = 0;
    for (int i = 0; i < count; i++) {
      total += lengths[i];
    }
    int at = text.extend(total);
    byte[] target = text.bytes();
    for (int i = 0; i < count; i++) {
      ByteStrings.copy(source, starts[i], target, at, lengths[i]);
      at += lengths[i];
    }
  }

  /**
   * Any other string goes to the text section, and has one added to its length unless it is empty.
   */
  private void packShaped(HexShape shape, byte[] source, int count) {
    packed.clear();
    int width = shape.packedBytes();
    for (int i = 0; i < count; i++) {
      if (lengths[i] == 0) {
        continue;
      }
      int at = packed.extend(width);
      if (lengths[i] == shape.length() && shape.pack(source, starts[i], packed.bytes(), at)) {
        lengths[i] = SHAPED;
      } else {
        packed.truncate(at);
        text.put(source, starts[i], lengths[i]++);
      }
    }
  }
}
