package dev.faro.exchange.write;

import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.RowView;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.storage.ShuffleBlockId;
import org.jspecify.annotations.Nullable;

/**
 * Rows as Spark's own shuffle writes them: each after its length, through the application's codec.
 */
final class SparkStream {
  /** One block of Spark's default codec. */
  static final int SAMPLE_BYTES = 32 << 10;

  private static final int MAX_SAMPLED_ROW_BYTES = 1 << 20;

  private @Nullable RowView view;
  private int overhead = -1;

  /** Before compression. */
  static long length(RowRun rows) {
    return rows.bytes() + (long) Integer.BYTES * rows.count();
  }

  /** What the codec adds to each partition of a map. */
  int overhead() throws IOException {
    if (overhead < 0) {
      overhead = storedSize(new byte[1]) - 1;
    }
    return overhead;
  }

  /** Without the overhead. */
  int compressedSize(byte[] sample) throws IOException {
    return sample.length == 0 ? 0 : Math.max(1, storedSize(sample) - overhead());
  }

  /** A piece of the stream from this share of the way through. */
  byte[] sample(RowRun rows, double position) {
    if (view == null) {
      view = new RowView(rows.table().columns().size());
    }
    long length = length(rows);
    ByteBuffer sample = ByteBuffer.allocate((int) Math.min(SAMPLE_BYTES, length));
    long skip = (long) ((length - sample.capacity()) * position);
    int end = rows.from() + rows.count();
    int index = rows.from();
    for (; skip >= Integer.BYTES + rows.sizes()[index]; index++) {
      skip -= Integer.BYTES + rows.sizes()[index];
    }
    for (; index < end && sample.remaining() > Integer.BYTES; index++, skip = 0) {
      if (rows.sizes()[index] <= MAX_SAMPLED_ROW_BYTES) {
        UnsafeRow row = view.get(rows.table(), index);
        // A long row may fill the sample, so it is entered where the sample starts.
        int first = (int) Math.max(0, skip - Integer.BYTES);
        sample.putInt(row.getSizeInBytes());
        int count = Math.min(sample.remaining(), row.getSizeInBytes() - first);
        sample.put((byte[]) row.getBaseObject(), first, count);
      } else {
        addText(rows, index, skip, sample);
      }
    }
    return Arrays.copyOf(sample.array(), sample.position());
  }

  /**
   * Of a row that is too large to build, a piece of the value that makes most of it, if one does.
   */
  private static void addText(RowRun rows, int index, long skip, ByteBuffer sample) {
    for (Column column : rows.table().columns()) {
      if (column instanceof BytesColumn text
          && text.entries().length(text.ids()[index]) > rows.sizes()[index] / 2) {
        int entry = text.ids()[index];
        int first = (int) Math.min(skip, text.entries().length(entry) - sample.remaining());
        sample.put(
            text.entries().bytes(), text.entries().offsets()[entry] + first, sample.remaining());
      }
    }
  }

  private static int storedSize(byte[] bytes) throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream out =
        SparkEnv.get()
            .serializerManager()
            .wrapForCompression(new ShuffleBlockId(0, 0, 0), compressed)) {
      out.write(bytes);
    }
    return compressed.size();
  }
}
