package dev.faro.column;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import dev.faro.util.Thresholds;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Collects a block of {@code UnsafeRow}s and converts it to columns. It is small enough to stay in
 * the cache while it is read once per column.
 */
public final class RowStage {
  public static final int MAX_ROWS = Slots.CAPACITY;
  private static final int MAX_BYTES = Thresholds.of(256 << 10, 1024);

  private final Slots slots = new Slots();
  private final int[] sizes = new int[MAX_ROWS];
  private byte[] owned = new byte[0];
  private int length;

  public int rows() {
    return slots.count;
  }

  /** Whether {@link #add} may be given this row. An empty stage takes any. */
  public boolean hasRoomFor(UnsafeRow row) {
    return slots.count == 0 || row.getSizeInBytes() <= MAX_BYTES - length;
  }

  /** A full stage must be drained at once, since it may have borrowed its last row. */
  public boolean isFull() {
    return slots.count == MAX_ROWS || length >= MAX_BYTES;
  }

  public void add(UnsafeRow row) {
    int size = row.getSizeInBytes();
    int start = length;
    if (size <= MAX_BYTES) {
      if (size > owned.length - start) {
        owned = Arrays.copyOf(owned, Math.min(MAX_BYTES, Math.max(4 * owned.length, start + size)));
      }
      slots.bytes = owned;
      copy(row, owned, start);
    } else if (row.getBaseObject() instanceof byte[] borrowed) {
      slots.bytes = borrowed;
      start = (int) (row.getBaseOffset() - BYTE_ARRAY_OFFSET);
    } else {
      slots.bytes = new byte[size];
      copy(row, slots.bytes, 0);
    }
    sizes[slots.count] = size;
    slots.origins[slots.count++] = start;
    length += size;
  }

  /** Adds a row, and moves the staged rows to the table whenever that is due. */
  public void addTo(Table table, UnsafeRow row) {
    if (!hasRoomFor(row)) {
      drainTo(table);
    }
    add(row);
    if (isFull()) {
      drainTo(table);
    }
  }

  /** Moves the rows to the table, and their sizes to the same positions of {@code rowSizes}. */
  public void drainTo(Table table, int[] rowSizes) {
    System.arraycopy(sizes, 0, rowSizes, table.rows(), rows());
    drainTo(table);
  }

  public void drainTo(Table table) {
    StructColumn.appendFields(table.columns, slots);
    table.addRows(slots.count);
    slots.count = 0;
    slots.detach();
    length = 0;
  }

  private static void copy(UnsafeRow row, byte[] target, int at) {
    if (row.getBaseObject() instanceof byte[] source) {
      // It has less to check than the unsafe copy, which for a short row is most of the work.
      int start = (int) (row.getBaseOffset() - BYTE_ARRAY_OFFSET);
      System.arraycopy(source, start, target, at, row.getSizeInBytes());
      return;
    }
    Platform.copyMemory(
        row.getBaseObject(),
        row.getBaseOffset(),
        target,
        (long) BYTE_ARRAY_OFFSET + at,
        row.getSizeInBytes());
  }
}
