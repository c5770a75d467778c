package dev.faro.backend.flight;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.faro.backend.common.PartitionedFile;
import dev.faro.spi.FrameSink;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Writes one map task's output for the {@code flight} backend, and commits it by renaming its file
 * to the name that the server looks for.
 */
record FlightSink(PartitionedFile file, Path output, OutputReference reference)
    implements FrameSink {
  @Override
  public void write(int partition, ByteBuffer frame) throws IOException {
    file.write(partition, frame);
  }

  @Override
  public void drain() throws IOException {
    file.finish();
    IndexFooter.append(file.ordered().toPath(), file.partitionLengths());
  }

  @Override
  public Optional<String> commit(MapAttempt winner) throws IOException {
    Files.move(file.ordered().toPath(), output, ATOMIC_MOVE);
    return Optional.of(reference.format());
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
