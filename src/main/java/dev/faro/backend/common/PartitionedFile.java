package dev.faro.backend.common;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.faro.shim.Managers;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.sort.SortShuffleManager;

/**
 * One map's frames, on their way to where Spark keeps that map's data file. They are appended to a
 * temporary file, whose partitions are put in order at the end.
 */
public final class PartitionedFile implements AutoCloseable {
  private static final int BUFFER_BYTES = 64 << 10;

  private final IndexShuffleBlockResolver resolver;
  private final Segments segments;
  private final File appended;
  private final OutputStream file;
  private final OutputStream out;
  private File ordered;

  public PartitionedFile(SparkEnv env, Generation generation, MapAttempt attempt, TaskContext task)
      throws IOException {
    int shuffleId = generation.shuffleId();
    // Asking for a writer is the only way to have the manager delete this map's files with their
    // shuffle. A writer that is never used holds nothing.
    Managers.blocking(env)
        .getWriter(
            new BaseShuffleHandle<>(shuffleId, null),
            attempt.id(),
            task,
            task.taskMetrics().shuffleWriteMetrics());
    this.resolver = resolver(env);
    this.segments = new Segments(generation.partitions());
    this.appended = resolver.createTempFile(resolver.getDataFile(shuffleId, attempt.id()));
    this.ordered = appended;
    this.file = new FileOutputStream(appended);
    this.out = new BufferedOutputStream(file, BUFFER_BYTES);
  }

  public static IndexShuffleBlockResolver resolver(SparkEnv env) {
    return ((SortShuffleManager) Managers.blocking(env)).shuffleBlockResolver();
  }

  public void write(int partition, ByteBuffer frame) throws IOException {
    segments.add(partition, frame.remaining());
    int start = frame.arrayOffset() + frame.position();
    // In pieces, because the JDK copies each write to native memory of the same size.
    for (int done = 0; done < frame.remaining(); done += BUFFER_BYTES) {
      out.write(frame.array(), start + done, Math.min(BUFFER_BYTES, frame.remaining() - done));
    }
  }

  /** Ends the writing, and makes {@link #ordered} whole. */
  public void finish() throws IOException {
    out.close();
    if (segments.inOrder()) {
      return;
    }
    ordered = resolver.createTempFile(appended);
    try (FileChannel source = FileChannel.open(appended.toPath(), READ);
        FileChannel target = FileChannel.open(ordered.toPath(), WRITE, CREATE)) {
      // Most segments are a few kilobytes, and writing each with transferTo costs twice as much.
      ByteBuffer gathered = ByteBuffer.allocate(BUFFER_BYTES);
      segments.visitByPartition((offset, length) -> copy(source, offset, length, gathered, target));
      empty(gathered, target);
    }
  }

  /** A temporary file, which closing deletes unless it has been moved. */
  public File ordered() {
    return ordered;
  }

  public long[] partitionLengths() {
    return segments.partitionLengths();
  }

  @Override
  public void close() throws IOException {
    try {
      file.close();
    } finally {
      Files.deleteIfExists(appended.toPath());
      Files.deleteIfExists(ordered.toPath());
    }
  }

  private static void copy(
      FileChannel source, long offset, long length, ByteBuffer gathered, FileChannel target)
      throws IOException {
    for (long done = 0; done < length; ) {
      if (gathered.position() == gathered.capacity()) {
        empty(gathered, target);
      }
      gathered.limit((int) Math.min(gathered.capacity(), gathered.position() + length - done));
      int read = source.read(gathered, offset + done);
      if (read < 0) {
        throw new EOFException("A temporary shuffle file is shorter than what was written to it");
      }
      done += read;
    }
  }

  private static void empty(ByteBuffer gathered, FileChannel target) throws IOException {
    gathered.flip();
    while (gathered.hasRemaining()) {
      target.write(gathered);
    }
    gathered.clear();
  }
}
