package dev.faro.backend.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The index at the end of a stored shuffle object, which holds each partition's end offset and
 * checksum. The index ends with a checksum of its own.
 */
final class ObjectIndex {
  private static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;

  /**
   * An output stream that passes on the bytes of each partition in turn, and then appends their
   * index.
   */
  static final class Writer extends OutputStream {
    private final OutputStream out;
    private final long[] lengths;
    private final ByteBuffer index;
    private final CRC32C checksum = new CRC32C();
    private int partition;
    private long position;
    private long partitionStart;

    Writer(OutputStream out, long[] partitionLengths) {
      this.out = out;
      this.lengths = partitionLengths;
      this.index = ByteBuffer.allocate(bytes(lengths.length));
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      for (int done = 0; done < length; ) {
        endFullPartitions();
        int count = (int) Math.min(length - done, partitionStart + lengths[partition] - position);
        checksum.update(bytes, offset + done, count);
        position += count;
        done += count;
      }
    }

    /** Writes the index, and returns the length of the whole object. */
    long finish() throws IOException {
      endFullPartitions();
      out.write(index.putInt(checksumOf(index.slice(0, index.position()))).array());
      return position + index.capacity();
    }

    private void endFullPartitions() {
      for (;
          partition < lengths.length && position == partitionStart + lengths[partition];
          partition++) {
        index.putLong(position).putInt((int) checksum.getValue());
        checksum.reset();
        partitionStart = position;
      }
    }
  }

  private final ByteBuffer entries;

  ObjectIndex(ByteBuffer stored) throws DamagedObjectException {
    entries = stored.slice(stored.position(), stored.remaining() - Integer.BYTES);
    if (stored.getInt(stored.limit() - Integer.BYTES) != checksumOf(entries.duplicate())) {
      throw new DamagedObjectException("an object's index does not match its checksum");
    }
  }

  static int bytes(int partitions) {
    return Math.addExact(Math.multiplyExact(partitions, ENTRY_BYTES), Integer.BYTES);
  }

  /**
   * Returns a partition's start offset. For the partition after the last, that is where the index
   * starts.
   */
  long start(int partition) {
    return partition == 0 ? 0 : entries.getLong((partition - 1) * ENTRY_BYTES);
  }

  void verify(int partition, long checksum) throws DamagedObjectException {
    if ((int) checksum != entries.getInt(partition * ENTRY_BYTES + Long.BYTES)) {
      throw new DamagedObjectException("a partition of an object does not match its checksum");
    }
  }

  /** Checks the bytes of a range of partitions. */
  void verify(int startPartition, int endPartition, ByteBuffer range)
      throws DamagedObjectException {
    for (int partition = startPartition; partition < endPartition; partition++) {
      int from = range.position() + (int) (start(partition) - start(startPartition));
      verify(
          partition,
          checksumOf(range.slice(from, (int) (start(partition + 1) - start(partition)))));
    }
  }

  private static int checksumOf(ByteBuffer bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    return (int) checksum.getValue();
  }
}
