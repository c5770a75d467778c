package dev.faro.column;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import dev.faro.memory.HeapSize;
import dev.faro.util.Thresholds;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.array.ByteArrayMethods;
import org.jspecify.annotations.Nullable;

/**
 * The dictionary of a {@link BytesColumn}: numbered byte strings that lie end to end in one array.
 * Entry 0 is empty.
 *
 * <p>Equal strings share an entry while there are few, so a repetitive column costs four bytes a
 * row and its frames get a dictionary with no further hashing. Sharing is best effort.
 */
public final class ByteEntries {
  /** More distinct values than this would seldom repeat within one frame. */
  public static final int MAX_SHARED = 8192;

  /** Random draws from that many values repeat about 16 times before they have given 512. */
  private static final int TRIAL_ENTRIES = Thresholds.of(512, 16);

  /** Finding the shared entries takes a pass over all that lie between the rows' first and last. */
  private static final int MAX_ENTRIES_PER_ROW = 2;

  private static final int MIN_TRIAL_REPEATS = 4;
  private static final int MAX_PROBES = 4;
  private static final long MIX = 0x9E3779B97F4A7C15L;

  private byte[] bytes = new byte[0];
  private int[] offsets = new int[2];
  private int count = 1;
  private int[] table = new int[16];
  private int repeats;

  ByteEntries() {}

  public byte[] bytes() {
    return bytes;
  }

  /** Entry {@code e} lies from {@code offsets()[e]} to {@code offsets()[e + 1]}. */
  public int[] offsets() {
    return offsets;
  }

  public int count() {
    return count;
  }

  public int length(int entry) {
    return offsets[entry + 1] - offsets[entry];
  }

  /** Adds strings that lie end to end in {@code source}, and returns the first one's number. */
  public int addAll(int[] lengths, int strings, byte[] source, int offset, int totalBytes) {
    makeRoom(strings, totalBytes);
    int first = count;
    int end = offsets[first];
    System.arraycopy(source, offset, bytes, end, totalBytes);
    for (int i = 0; i < strings; i++) {
      end += lengths[i];
      offsets[first + i + 1] = end;
    }
    count += strings;
    return first;
  }

  /** Adds strings of these lengths for the caller to fill, and returns the first one's number. */
  public int extend(int[] lengths, int strings) {
    long total = 0;
    for (int i = 0; i < strings; i++) {
      total += lengths[i];
    }
    makeRoom(strings, total);
    int first = count;
    for (int i = 0; i < strings; i++) {
      offsets[first + i + 1] = offsets[first + i] + lengths[i];
    }
    count += strings;
    return first;
  }

  /**
   * Copies the entries of {@code source} that a range of {@code ids} refers to, and changes those
   * ids to the copies. An entry that several rows share is copied once, unless a few short strings
   * are picked from many.
   */
  void copyFrom(ByteEntries source, int[] ids, int from, int to) {
    int below = source.count - 1;
    int highest = 0;
    long wanted = 0;
    for (int i = from; i < to; i++) {
      wanted += source.offsets[ids[i] + 1] - source.offsets[ids[i]];
      // The mask turns the empty entry into the largest number, with no branch.
      below = Math.min(below, (ids[i] - 1) & Integer.MAX_VALUE);
      highest = Math.max(highest, ids[i]);
    }
    int lowest = below + 1;
    int end = Math.max(lowest, highest + 1);
    boolean isDense =
        end - lowest <= to - from
            && source.offsets[end] - source.offsets[lowest]
                <= 2 * Math.min(wanted, HeapSize.PAGE_BYTES);
    if (isDense) {
      int shift = copyAll(source, lowest, end) - lowest;
      for (int i = from; i < to; i++) {
        ids[i] += ids[i] == 0 ? 0 : shift;
      }
    } else if (end - lowest > MAX_ENTRIES_PER_ROW * (long) (to - from)
        && wanted <= HeapSize.PAGE_BYTES) {
      copyEach(source, ids, from, to, wanted);
    } else {
      copyUsed(source, lowest, end, ids, from, to);
    }
  }

  /** As {@link #copyFrom}, but equal strings get one entry for as long as {@link #add} tries. */
  void shareFrom(ByteEntries source, int[] ids, int from, int to) {
    int[] copies = new int[isSharing() ? source.count : 0];
    int next = from;
    for (; next < to && isSharing(); next++) {
      int entry = ids[next];
      if (copies[entry] == 0) {
        copies[entry] = add(source.bytes, source.addressOf(entry), source.length(entry));
      } else {
        repeats++;
      }
      ids[next] = copies[entry];
    }
    copyFrom(source, ids, next, to);
  }

  /**
   * Copies a range of entries, whether or not they are used, and returns the first one's number.
   */
  private int copyAll(ByteEntries source, int lowest, int end) {
    int start = source.offsets[lowest];
    int length = source.offsets[end] - start;
    makeRoom(end - lowest, length);
    int first = count;
    System.arraycopy(source.bytes, start, bytes, offsets[first], length);
    int shift = offsets[first] - start;
    for (int i = 1; i <= end - lowest; i++) {
      offsets[first + i] = source.offsets[lowest + i] + shift;
    }
    count += end - lowest;
    return first;
  }

  private void copyEach(ByteEntries source, int[] ids, int from, int to, long length) {
    makeRoom(to - from, length);
    for (int i = from; i < to; i++) {
      int entry = ids[i];
      if (entry != 0) {
        int own = source.length(entry);
        ByteStrings.copy(source.bytes, source.offsets[entry], bytes, offsets[count], own);
        offsets[count + 1] = offsets[count] + own;
        ids[i] = count++;
      }
    }
  }

  private void copyUsed(ByteEntries source, int lowest, int end, int[] ids, int from, int to) {
    int[] copies = new int[end - lowest];
    int strings = 0;
    long total = 0;
    for (int i = from; i < to; i++) {
      int entry = ids[i];
      if (entry != 0 && copies[entry - lowest] == 0) {
        copies[entry - lowest] = 1;
        strings++;
        total += source.length(entry);
      }
    }
    makeRoom(strings, total);
    for (int entry = lowest; entry < end; entry++) {
      // Neighboring entries are copied with one call.
      int start = source.offsets[entry];
      int target = offsets[count];
      for (; entry < end && copies[entry - lowest] != 0; entry++) {
        offsets[count + 1] = offsets[count] + source.length(entry);
        copies[entry - lowest] = count++;
      }
      if (offsets[count] > target) {
        System.arraycopy(source.bytes, start, bytes, target, offsets[count] - target);
      }
    }
    for (int i = from; i < to; i++) {
      ids[i] = ids[i] == 0 ? 0 : copies[ids[i] - lowest];
    }
  }

  /** Lays the entries out in the order in which these rows first use them, and updates the ids. */
  void renumber(int[] ids, int rows, Scratch scratch) {
    int known = count;
    byte[] old = scratch.bytes(offsets[known]);
    System.arraycopy(bytes, 0, old, 0, offsets[known]);
    // The old offsets, and then each old entry's new number.
    int[] places = scratch.ints(2 * known + 1);
    System.arraycopy(offsets, 0, places, 0, known + 1);
    Arrays.fill(places, known + 1, 2 * known + 1, 0);
    clear();
    for (int row = 0; row < rows; row++) {
      int entry = ids[row];
      if (entry != 0 && places[known + 1 + entry] == 0) {
        int length = places[entry + 1] - places[entry];
        ByteStrings.copy(old, places[entry], bytes, offsets[count], length);
        offsets[count + 1] = offsets[count] + length;
        places[known + 1 + entry] = count++;
      }
      ids[row] = places[known + 1 + entry];
    }
  }

  /** Returns the number of a new entry. */
  public int addUnshared(byte[] source, int offset, int length) {
    return append(source, (long) BYTE_ARRAY_OFFSET + offset, length);
  }

  /** Returns the number of an entry with these bytes, given as Spark's unsafe code gives them. */
  public int add(@Nullable Object base, long address, int length) {
    if (length == 0) {
      return 0;
    }
    return isSharing() ? share(base, address, length) : append(base, address, length);
  }

  /** Makes room for this many times the entries that there are now. */
  void reserve(double factor) {
    int wantedBytes = Column.scaled(offsets[count], factor);
    if (wantedBytes > bytes.length) {
      bytes = Arrays.copyOf(bytes, wantedBytes);
    }
    int wantedOffsets = Column.scaled(count + 1, factor);
    if (wantedOffsets > offsets.length) {
      offsets = Arrays.copyOf(offsets, wantedOffsets);
    }
  }

  void clear() {
    count = 1;
    repeats = 0;
    Arrays.fill(table, 0);
  }

  long sumOfArrays(LongUnaryOperator cost) {
    return cost.applyAsLong(bytes.length)
        + cost.applyAsLong((long) Integer.BYTES * offsets.length)
        + cost.applyAsLong((long) Integer.BYTES * table.length);
  }

  long usedBytes() {
    return offsets[count] + (long) Integer.BYTES * count;
  }

  private boolean isSharing() {
    return count <= (repeats < MIN_TRIAL_REPEATS ? TRIAL_ENTRIES : MAX_SHARED);
  }

  private int share(@Nullable Object base, long address, int length) {
    if (count * 2 > table.length) {
      growTable();
    }
    long head = head(base, address, length);
    int hash = hash(head, base, address, length);
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int slot = (hash + probe) & (table.length - 1);
      int entry = table[slot];
      if (entry == 0) {
        entry = append(base, address, length);
        table[slot] = entry;
        return entry;
      }
      if (length(entry) == length
          && head(bytes, addressOf(entry), length) == head
          && (length <= Long.BYTES
              || ByteArrayMethods.arrayEquals(bytes, addressOf(entry), base, address, length))) {
        repeats++;
        return entry;
      }
    }
    // The newcomer takes the slot, or a frequent value that came late would be copied every time.
    int entry = append(base, address, length);
    table[hash & (table.length - 1)] = entry;
    return entry;
  }

  private int append(@Nullable Object base, long address, int length) {
    makeRoom(1, length);
    int start = offsets[count];
    if (base instanceof byte[] source) {
      System.arraycopy(source, (int) (address - BYTE_ARRAY_OFFSET), bytes, start, length);
    } else {
      Platform.copyMemory(base, address, bytes, (long) BYTE_ARRAY_OFFSET + start, length);
    }
    offsets[count + 1] = start + length;
    return count++;
  }

  private void makeRoom(int strings, long length) {
    long entries = (long) count + strings + 1;
    if (entries > offsets.length) {
      offsets = Arrays.copyOf(offsets, Column.grown(offsets.length, entries));
    }
    long end = offsets[count] + length;
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, Column.grown(bytes.length, end));
    }
  }

  private void growTable() {
    table = new int[table.length * 4];
    for (int entry = 1; entry < count; entry++) {
      long address = addressOf(entry);
      int slot = hash(head(bytes, address, length(entry)), bytes, address, length(entry));
      while (table[slot & (table.length - 1)] != 0) {
        slot++;
      }
      table[slot & (table.length - 1)] = entry;
    }
  }

  private long addressOf(int entry) {
    return (long) BYTE_ARRAY_OFFSET + offsets[entry];
  }

  /** A word that holds all of a value of up to eight bytes, read without a loop. */
  private static long head(@Nullable Object base, long address, int length) {
    if (length >= Long.BYTES) {
      return Platform.getLong(base, address);
    } else if (length >= Integer.BYTES) {
      long last = Platform.getInt(base, address + length - Integer.BYTES);
      return (last << Integer.SIZE) | Integer.toUnsignedLong(Platform.getInt(base, address));
    }
    return (Platform.getByte(base, address) & 0xFF)
        | ((Platform.getByte(base, address + length / 2) & 0xFF) << 8)
        | ((Platform.getByte(base, address + length - 1) & 0xFF) << 16);
  }

  /** Looks at three words at most, so that a long value costs no more than a short one. */
  private static int hash(long head, @Nullable Object base, long address, int length) {
    long hash = length + head;
    if (length > Long.BYTES) {
      int last = length - Long.BYTES;
      hash = (Long.rotateLeft(hash * MIX, 32) + Platform.getLong(base, address + last / 2)) * MIX;
      hash = Long.rotateLeft(hash, 32) + Platform.getLong(base, address + last);
    }
    return (int) (((hash ^ (hash >>> 32)) * MIX) >>> 40);
  }
}
