package dev.faro.backend.common;

import dev.faro.shim.Managers;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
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

  private final IndexShuffleBlockResolver resolver;
  private final SegmentedFile frames;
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
    this.ordered = resolver.createTempFile(resolver.getDataFile(shuffleId, attempt.id()));
    this.frames = new SegmentedFile(ordered, generation.partitions());
  }

  public static IndexShuffleBlockResolver resolver(SparkEnv env) {
    return ((SortShuffleManager) Managers.blocking(env)).shuffleBlockResolver();
  }

  public void write(int partition, ByteBuffer frame) throws IOException {
    frames.write(partition, frame);
  }

  /** Ends the writing, and makes {@link #ordered} whole. */
  public void finish() throws IOException {
    frames.finish();
    if (!frames.inOrder()) {
      ordered = resolver.createTempFile(ordered);
      try (OutputStream target = new FileOutputStream(ordered)) {
        frames.copyByPartition(target);
      }
    }
  }

  /** A temporary file, which closing deletes unless it has been moved. */
  public File ordered() {
    return ordered;
  }

  public long[] partitionLengths() {
    return frames.partitionLengths();
  }

  @Override
  public void close() throws IOException {
    try (frames) {
      Files.deleteIfExists(ordered.toPath());
    }
  }
}
