package dev.faro.backend.local;

import dev.faro.backend.common.PartitionedFile;
import dev.faro.spi.FrameSink;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;

/** Writes one map task's output, and commits it as Spark's shuffle data and index files. */
record LocalSink(PartitionedFile file, IndexShuffleBlockResolver resolver, int shuffleId)
    implements FrameSink {
  @Override
  public void write(int partition, ByteBuffer frame) throws IOException {
    file.write(partition, frame);
  }

  @Override
  public void drain() throws IOException {
    file.finish();
  }

  @Override
  public Optional<String> commit(MapAttempt winner) {
    // No checksum file is written, because each frame has its own checksum.
    resolver.writeMetadataFileAndCommit(
        shuffleId, winner.id(), file.partitionLengths(), new long[0], file.ordered());
    return Optional.empty();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
