package dev.faro.encoding.packed;

import dev.faro.column.ByteEntries;
import dev.faro.column.ByteStrings;
import dev.faro.column.BytesColumn;
import dev.faro.frame.ByteSink;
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

  private final int[] dictionary = new int[ByteEntries.MAX_SHARED];
  private final ByteSink packed = new ByteSink();

  @SuppressWarnings("UnusedVariable") // It keeps the JIT from dropping loads.
  private int touched;

  private int[] codes = new int[0];
  private int[] lengths = new int[0];
  private int[] starts = new int[0];

  StringWriter(ByteSink numbers, ByteSink text, IntegerPacker packer) {
    this.numbers = numbers;
    this.text = text;
    this.packer = packer;
  }

  void write(BytesColumn column, int from, int count, byte @Nullable [] nulls) {
    if (lengths.length < count) {
      codes = new int[count + count / 4];
      lengths = new int[codes.length];
      starts = new int[codes.length];
    }
    ByteEntries entries = column.entries();
    int distinct = entries.count() <= ByteEntries.MAX_SHARED ? assignCodes(column, from, count) : 0;
    // A dictionary is worthwhile once 25% of the rows repeat a value.
    boolean coded = distinct > 0 && distinct <= count - (count + 3) / 4;
    int strings = coded ? distinct : count;
    locate(entries, coded ? dictionary : column.ids(), coded ? 0 : from, strings);
    HexShape shape = findShape(entries.bytes(), strings);
    numbers.putVarLong((coded ? 2L * distinct : 0) + (shape == null ? 0 : 1));
    if (coded) {
      packer.pack(codes, 0, count, nulls, from);
    }
    if (shape == null) {
      packer.pack(lengths, 0, strings, coded ? null : nulls, from);
      copyText(entries.bytes(), strings);
    } else {
      shape.write(numbers);
      packShaped(shape, entries.bytes(), strings);
      packer.pack(lengths, 0, strings, coded ? null : nulls, from);
      numbers.put(packed.bytes(), 0, packed.length());
    }
  }

  /** Fills {@link #dictionary} and {@link #codes}. */
  private int assignCodes(BytesColumn column, int from, int count) {
    int[] ids = column.ids();
    int distinct = 0;
    for (int i = 0; i < count; i++) {
      int entry = ids[from + i];
      if (codeOfEntry[entry] == 0) {
        dictionary[distinct++] = entry;
        codeOfEntry[entry] = distinct;
      }
      codes[i] = codeOfEntry[entry] - 1;
    }
    for (int code = 0; code < distinct; code++) {
      codeOfEntry[dictionary[code]] = 0;
    }
    return distinct;
  }

  /** Fills {@link #starts} and {@link #lengths}, and loads those strings into the cache. */
  private void locate(ByteEntries entries, int[] ids, int from, int count) {
    int[] offsets = entries.offsets();
    for (int i = 0; i < count; i++) {
      starts[i] = offsets[ids[from + i]];
      lengths[i] = offsets[ids[from + i] + 1] - starts[i];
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
