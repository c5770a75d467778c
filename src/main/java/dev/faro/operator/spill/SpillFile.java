package dev.faro.operator.spill;

import java.io.IOException;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.executor.ShuffleWriteMetrics;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.collection.unsafe.sort.UnsafeSorterSpillReader;
import org.apache.spark.util.collection.unsafe.sort.UnsafeSorterSpillWriter;
import org.jspecify.annotations.Nullable;

/** Rows on disk, in the format of Spark's own sorter, and so under its encryption. */
final class SpillFile implements RowSource, AutoCloseable {
  private static final int BUFFER_BYTES = 32 << 10;

  private final UnsafeSorterSpillWriter writer;
  private final UnsafeRow row;
  private @Nullable UnsafeSorterSpillReader reader;

  SpillFile(int rows, int fields) throws IOException {
    this.writer =
        new UnsafeSorterSpillWriter(
            SparkEnv.get().blockManager(), BUFFER_BYTES, new ShuffleWriteMetrics(), rows);
    this.row = new UnsafeRow(fields);
  }

  /** Empties the source, and returns the size of the file. */
  long write(RowSource rows) throws IOException {
    try {
      for (UnsafeRow next = rows.next(); next != null; next = rows.next()) {
        writer.write(next.getBaseObject(), next.getBaseOffset(), next.getSizeInBytes(), 0);
      }
    } finally {
      writer.close();
    }
    return writer.getFile().length();
  }

  @Override
  public @Nullable UnsafeRow next() throws IOException {
    if (reader == null) {
      reader = writer.getReader(SparkEnv.get().serializerManager());
    }
    if (!reader.hasNext()) {
      return null;
    }
    reader.loadNext();
    row.pointTo(reader.getBaseObject(), reader.getBaseOffset(), reader.getRecordLength());
    return row;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(reader);
    FileUtils.deleteQuietly(writer.getFile());
  }
}
