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
 * Writes one map task's frames to a temporary file next to Spark's shuffle data file for that map.
 * Frames are appended as they come, and are put in partition order at the end.
 */
public final class PartitionedFile implements AutoCloseable {

  private final IndexShuffleBlockResolver resolver;
  private final SegmentedFile frames;
  private File ordered;

  public PartitionedFile(SparkEnv env, Generation generation, MapAttempt attempt, TaskContext task)
      throws IOException {
    int shuffleId = generation.shuffleId();
    // Requesting a writer is the only way to make Spark's manager delete this map's files with
    // their shuffle. A writer that is never used holds no resources.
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

  /** Ends the writing. Afterwards, {@link #ordered} holds all frames in partition order. */
  public void finish() throws IOException {
    frames.finish();
    if (!frames.inOrder()) {
      ordered = resolver.createTempFile(ordered);
      try (OutputStream target = new FileOutputStream(ordered)) {
        frames.copyByPartition(target);
      }
    }
  }

  /** Returns the temporary file, which {@link #close} deletes unless the caller has moved it. */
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
