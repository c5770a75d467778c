package dev.faro.encoding.arrow;

import dev.faro.column.Table;
import dev.faro.frame.ByteSink;
import dev.faro.shaded.arrow.vector.ipc.message.IpcOption;
import dev.faro.shaded.arrow.vector.ipc.message.MessageSerializer;
import java.nio.ByteBuffer;
import org.apache.spark.sql.types.StructType;

/**
 * Builds the messages of an Arrow IPC stream for a native engine to read: the schema, the record
 * batches and the end-of-stream marker.
 */
public final class ArrowOutput {
  private final ByteSink batch = new ByteSink();
  private final ArrowWriter writer = new ArrowWriter(batch);

  public ArrowOutput() {}

  public static ByteBuffer schemaMessage(StructType schema) {
    ByteBuffer metadata =
        MessageSerializer.serializeMetadata(ArrowSchemas.of(schema), IpcOption.DEFAULT);
    byte[] bytes = new byte[metadata.remaining()];
    metadata.get(bytes);
    return encapsulate(bytes);
  }

  /** Encodes a table as a record batch message, which is valid until the next call. */
  public ByteBuffer batchMessage(Table table) {
    batch.clear();
    writer.write(table, 0, table.rows());
    return ByteBuffer.wrap(batch.bytes(), 0, batch.length());
  }

  public static ByteBuffer endOfStream() {
    return encapsulate(new byte[0]);
  }

  private static ByteBuffer encapsulate(byte[] metadata) {
    ByteSink out = new ByteSink();
    ArrowMessage.writeMetadata(metadata, out);
    return ByteBuffer.wrap(out.bytes(), 0, out.length());
  }
}
