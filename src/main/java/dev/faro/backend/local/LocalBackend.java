package dev.faro.backend.local;

import dev.faro.backend.common.PartitionedFile;
import dev.faro.config.Flags;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.FrameSink;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.spi.ReadRequest;
import dev.faro.spi.ShuffleBackend;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;

/**
 * The {@code local} backend, which stores map output in Spark's own shuffle data and index files.
 * Spark then serves, secures, migrates and deletes those files as it does its own.
 */
public final class LocalBackend implements ShuffleBackend {
  public LocalBackend() {}

  @Override
  public String name() {
    return "local";
  }

  @Override
  public Storage storage() {
    return Storage.EXECUTOR;
  }

  @Override
  public Optional<String> objection(SparkConf conf) {
    return Flags.isOn(conf, "spark.shuffle.useOldFetchProtocol")
        ? Optional.of("spark.shuffle.useOldFetchProtocol is on, and cannot tell attempts apart")
        : Optional.empty();
  }

  @Override
  public BackendExecutor startExecutor(SparkConf conf) {
    return new Files(SparkEnv.get());
  }

  private record Files(SparkEnv env) implements BackendExecutor {
    @Override
    public FrameSink openSink(
        Generation generation, MapAttempt attempt, long maxBytesInFlight, TaskContext task)
        throws IOException {
      PartitionedFile file = new PartitionedFile(env, generation, attempt, task);
      return new LocalSink(file, PartitionedFile.resolver(env), generation.shuffleId());
    }

    @Override
    public FrameSource openSource(ReadRequest request) {
      return new LocalSource(env, request);
    }

    @Override
    public void close() {}
  }
}
