package dev.faro.exchange.write;

import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.RowView;
import dev.faro.delivery.write.SparkCodec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Builds samples of the bytes that Spark's own shuffle would write for some rows: each {@code
 * UnsafeRow}, preceded by its length.
 */
final class SparkRowSampler {

  private static final int MAX_SAMPLED_ROW_BYTES = 1 << 20;

  private @Nullable RowView view;

  /** Returns how many bytes Spark would write for these rows, before compression. */
  static long length(RowRange rows) {
    return rows.bytes() + (long) Integer.BYTES * rows.count();
  }

  /**
   * Returns a sample of those bytes, at a {@code position} from 0 (their start) to 1 (their end).
   */
  byte[] sample(RowRange rows, double position) {
    if (view == null) {
      view = new RowView(rows.table().columns().size());
    }
    long length = length(rows);
    ByteBuffer sample = ByteBuffer.allocate((int) Math.min(SparkCodec.SAMPLE_BYTES, length));
    long skip = (long) ((length - sample.capacity()) * position);
    int end = rows.from() + rows.count();
    int index = rows.from();
    for (; skip >= Integer.BYTES + rows.sizes()[index]; index++) {
      skip -= Integer.BYTES + rows.sizes()[index];
    }
    for (; index < end && sample.remaining() > Integer.BYTES; index++, skip = 0) {
      if (rows.sizes()[index] <= MAX_SAMPLED_ROW_BYTES) {
        UnsafeRow row = view.get(rows.table(), index);
        // One long row may fill the sample, so copy from where the sample starts within the row.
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
   * Samples a row that is too large to build by copying part of the string or binary value that
   * takes over half of it, if it has one.
   */
  private static void addText(RowRange rows, int index, long skip, ByteBuffer sample) {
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
}
