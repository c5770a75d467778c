package dev.faro.spi;

import java.io.IOException;
import org.apache.spark.TaskContext;

/**
 * This is the executor's side of a shuffle backend, which opens map output for writing and for
 * reading. Tasks call it concurrently.
 */
public interface BackendExecutor extends AutoCloseable {
  /**
   * Opens the output of one map attempt.
   *
   * @param maxBytesInFlight the most that the sink may hold or have sent without acknowledgement,
   *     except that a single frame may be larger
   */
  FrameSink openSink(
      Generation generation, MapAttempt attempt, long maxBytesInFlight, TaskContext task)
      throws IOException;

  FrameSource openSource(ReadRequest request) throws IOException;

  /** Drops what is cached about a generation that the driver has removed. */
  default void forget(int generationId) {}

  @Override
  void close();
}
