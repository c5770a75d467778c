package dev.faro.operator.spill;

import dev.faro.column.Table;
import dev.faro.config.Codec;
import dev.faro.config.Encoding;
import dev.faro.encoding.TableDecoder;
import dev.faro.encoding.TableEncoder;
import dev.faro.frame.Compression;
import dev.faro.frame.Frame;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.FrameReader;
import dev.faro.frame.FrameWriter;
import dev.faro.frame.Payload;
import dev.faro.frame.SealKey;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The spill files of one operator, and the encoder and decoder that they share. Tables are stored
 * as frames, so they are compressed and checksummed as shuffle data is. They are encrypted whenever
 * Spark encrypts its own spills, with a key that never leaves this object.
 */
public final class SpillSpace implements AutoCloseable {
  private static final int KEY_BYTES = 32;

  /** Only a very long row makes the buffers larger, and they cannot be spilled. */
  private static final long MAX_KEPT_DECODER_BYTES = 2 << 20;

  private record Encoder(TableEncoder tables, FrameWriter frames) {}

  private record Decoder(TableDecoder tables, FrameReader frames) {}

  private final TaskContext task;
  private final Set<SpillFile> files = new HashSet<>();
  private @Nullable SealKey key;
  private @Nullable Encoder encoder;
  private @Nullable Decoder decoder;
  private int filesCreated;
  private int filesBeingWritten;
  private long readBufferBytes;

  SpillSpace(TaskContext task) {
    this.task = task;
  }

  /** Creates an empty file for tables of these types. */
  public SpillFile newFile(List<DataType> types) {
    SparkEnv env = SparkEnv.get();
    if (key == null && env.serializerManager().encryptionEnabled()) {
      byte[] secret = new byte[KEY_BYTES];
      new SecureRandom().nextBytes(secret);
      key = new SealKey(secret, 0);
    }
    File path = env.blockManager().diskBlockManager().createTempLocalBlock()._2();
    SpillFile file = new SpillFile(this, task, filesCreated++, path, types);
    files.add(file);
    filesBeingWritten++;
    return file;
  }

  /** Deletes every file that is left. */
  @Override
  public void close() {
    List.copyOf(files).forEach(SpillFile::close);
  }

  /** The heap of the encoder, the decoder, and the tables that are being read. */
  long heapBytes() {
    return readBufferBytes
        + (encoder == null ? 0 : encoder.tables.allocatedBytes() + encoder.frames.allocatedBytes())
        + (decoder == null ? 0 : decoder.frames.allocatedBytes());
  }

  /** Encodes the rows that a header announces. The frame is valid until the next call. */
  ByteBuffer encode(FrameHeader header, Table table, int from) {
    if (encoder == null) {
      boolean compress =
          (Boolean) SparkEnv.get().conf().get(package$.MODULE$.SHUFFLE_SPILL_COMPRESS());
      Compression compression = new Compression(compress ? Codec.LZ4 : Codec.NONE, 0);
      encoder = new Encoder(new TableEncoder(Encoding.PACKED), new FrameWriter(compression, key));
    }
    return encoder.frames.write(header, encoder.tables.encode(table, from, header.rows()));
  }

  /** Appends the one frame that a stream holds to a table, and returns its header. */
  FrameHeader decode(InputStream oneFrame, Table table) throws IOException {
    if (decoder == null) {
      decoder =
          new Decoder(new TableDecoder(Payload.MAX_BYTES), new FrameReader(Payload.MAX_BYTES, key));
    }
    Frame frame = decoder.frames.reread(oneFrame);
    decoder.tables.decode(frame, table);
    if (decoder.frames.allocatedBytes() > MAX_KEPT_DECODER_BYTES) {
      dropDecoder();
    }
    return frame.header();
  }

  void addReadBufferBytes(long bytes) {
    readBufferBytes += bytes;
  }

  /** The buffers of the encoder grow with the longest row, so they are dropped between spills. */
  void onWritten() {
    if (--filesBeingWritten == 0 && encoder != null) {
      encoder.frames.close();
      encoder = null;
    }
  }

  void onDeleted(SpillFile file) {
    files.remove(file);
    if (files.isEmpty()) {
      dropDecoder();
    }
  }

  private void dropDecoder() {
    if (decoder != null) {
      decoder.frames.close();
      decoder = null;
    }
  }
}
