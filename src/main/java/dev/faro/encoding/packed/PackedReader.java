package dev.faro.encoding.packed;

import static dev.faro.encoding.packed.PackedWriter.ALL_NULLS;
import static dev.faro.encoding.packed.PackedWriter.NO_NULLS;
import static dev.faro.encoding.packed.PackedWriter.SOME_NULLS;
import static dev.faro.frame.CorruptFrameException.require;

import dev.faro.column.ByteEntries;
import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.CompositeColumn;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.NullColumn;
import dev.faro.column.RepeatedColumn;
import dev.faro.column.StructColumn;
import dev.faro.column.Table;
import dev.faro.encoding.common.Bitmaps;
import dev.faro.encoding.common.PayloadReader;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import org.jspecify.annotations.Nullable;

/**
 * Decodes Faro's own {@code packed} encoding into columns, and validates every count before using
 * it.
 */
public final class PackedReader implements PayloadReader {
  private final int limit;
  private final IntegerUnpacker unpacker = new IntegerUnpacker();
  private int[] lengths = new int[0];

  /** The rows that are being appended to one column, of which {@code present} are not null. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or kept.
  private record Run(int first, int count, int present, byte @Nullable [] nulls) {}

  public PackedReader(int limit) {
    this.limit = limit;
  }

  @Override
  public void read(ByteSource numbers, ByteSource text, int rows, Table table)
      throws CorruptFrameException {
    for (Column column : table.columns()) {
      read(numbers, text, column, rows);
    }
    require(numbers.remaining() == 0 && text.remaining() == 0, "bytes follow the last column");
  }

  private void read(ByteSource numbers, ByteSource text, Column column, int count)
      throws CorruptFrameException {
    if (count == 0) {
      return;
    }
    if (column instanceof NullColumn untyped) {
      untyped.appendNulls(count);
      return;
    }
    Run run = extend(numbers, column, count);
    if (column instanceof IntColumn ints) {
      unpackInts(numbers, ints.values(), run.first, run);
    } else if (column instanceof LongColumn longs) {
      int places = longs.isDouble() ? numbers.getCount(DecimalDoubles.SCALES) - 1 : -1;
      unpacker.unpack(numbers, longs.values(), run.first, count, run.present, run.nulls);
      if (places >= 0) {
        DecimalDoubles.toBits(longs.values(), run.first, count, places);
      }
    } else if (column instanceof BytesColumn bytes) {
      readBytes(numbers, text, bytes, run);
    } else if (column instanceof RepeatedColumn repeated) {
      readRepeated(numbers, text, repeated, run);
    } else {
      for (Column part : ((CompositeColumn) column).parts()) {
        read(numbers, text, part, column instanceof StructColumn ? run.present : count);
      }
    }
  }

  private static Run extend(ByteSource numbers, Column column, int count)
      throws CorruptFrameException {
    switch (numbers.getByte()) {
      case NO_NULLS -> {
        if (!(column instanceof CompositeColumn)) {
          IntegerUnpacker.requireRoom(numbers, count);
        }
        return new Run(column.extend(count), count, count, null);
      }
      case SOME_NULLS -> {
        int bitmap = numbers.take(Bitmaps.bytesFor(count));
        int first = column.extend(count);
        int present = Bitmaps.readValidity(numbers.bytes(), bitmap, count, column, first);
        return new Run(first, count, present, column.nulls());
      }
      case ALL_NULLS -> {
        int first = column.extend(count);
        for (int row = first; row < first + count; row++) {
          column.setNull(row);
        }
        return new Run(first, count, 0, column.nulls());
      }
      default -> throw new CorruptFrameException("a column has an unknown null mode");
    }
  }

  private void readRepeated(ByteSource numbers, ByteSource text, RepeatedColumn column, Run run)
      throws CorruptFrameException {
    int[] offsets = column.offsets();
    int elements = readLengths(numbers, run, limit);
    for (int i = 0; i < run.count; i++) {
      offsets[run.first + i + 1] = offsets[run.first + i] + lengths[i];
    }
    for (Column child : column.children()) {
      read(numbers, text, child, elements);
    }
  }

  private void readBytes(ByteSource numbers, ByteSource text, BytesColumn column, Run run)
      throws CorruptFrameException {
    int[] ids = column.ids();
    int header = numbers.getCount((int) Math.min(Integer.MAX_VALUE, 2L * run.count + 1));
    int distinct = header / 2;
    boolean shaped = header % 2 == 1;
    if (distinct == 0) {
      int firstEntry = readEntries(numbers, text, column, run, shaped);
      for (int i = 0; i < run.count; i++) {
        ids[run.first + i] = firstEntry + i;
      }
      return;
    }
    unpackInts(numbers, ids, run.first, run);
    int firstEntry =
        readEntries(numbers, text, column, new Run(0, distinct, distinct, null), shaped);
    int invalid = 0;
    for (int row = run.first; row < run.first + run.count; row++) {
      invalid |= ids[row] | (distinct - 1 - ids[row]);
      ids[row] += firstEntry;
    }
    require(invalid >= 0, "a code is not in its dictionary");
    if (run.nulls != null) {
      for (int row = run.first; row < run.first + run.count; row++) {
        ids[row] *= 1 - run.nulls[row];
      }
    }
  }

  private int readEntries(
      ByteSource numbers, ByteSource text, BytesColumn column, Run run, boolean shaped)
      throws CorruptFrameException {
    if (shaped) {
      return readShaped(numbers, text, column.entries(), run);
    }
    int total = readLengths(numbers, run, text.remaining());
    return column.entries().addAll(lengths, run.count, text.bytes(), text.take(total), total);
  }

  private int readShaped(ByteSource numbers, ByteSource text, ByteEntries entries, Run run)
      throws CorruptFrameException {
    HexShape shape = HexShape.read(numbers);
    readLengths(numbers, run, Integer.MAX_VALUE);
    int[] restored = new int[run.count];
    long packedBytes = 0;
    int textBytes = 0;
    for (int i = 0; i < run.count; i++) {
      boolean isShaped = lengths[i] == StringWriter.SHAPED;
      restored[i] = isShaped ? shape.length() : Math.max(0, lengths[i] - 1);
      packedBytes += isShaped ? shape.packedBytes() : 0;
      textBytes += isShaped ? 0 : restored[i];
    }
    int packed = numbers.take(packedBytes);
    int other = text.take(textBytes);
    int first = entries.extend(restored, run.count);
    byte[] target = entries.bytes();
    int[] offsets = entries.offsets();
    for (int i = 0; i < run.count; i++) {
      if (lengths[i] == StringWriter.SHAPED) {
        shape.unpack(numbers.bytes(), packed, target, offsets[first + i]);
        packed += shape.packedBytes();
      } else if (restored[i] > 0) {
        System.arraycopy(text.bytes(), other, target, offsets[first + i], restored[i]);
        other += restored[i];
      }
    }
    return first;
  }

  /** Reads lengths into {@link #lengths}, and returns their sum. */
  private int readLengths(ByteSource numbers, Run run, int maxTotal) throws CorruptFrameException {
    if (lengths.length < run.count) {
      lengths = new int[run.count + run.count / 4];
    }
    unpackInts(numbers, lengths, 0, run);
    long total = 0;
    for (int i = 0; i < run.count; i++) {
      total += Integer.toUnsignedLong(lengths[i]);
    }
    require(total <= maxTotal, "lengths add up to more than the frame can hold");
    return (int) total;
  }

  private void unpackInts(ByteSource numbers, int[] values, int from, Run run)
      throws CorruptFrameException {
    unpacker.unpack(numbers, values, from, run.count, run.present, run.nulls, run.first);
  }
}
