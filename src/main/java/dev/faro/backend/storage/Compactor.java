package dev.faro.backend.storage;

import dev.faro.spi.Generation;
import dev.faro.spi.ReadRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.spark.TaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compacts a group of small map output objects into one object, ordered by partition. It copies
 * frames without decoding them, so it needs no encryption key.
 */
final class Compactor {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
  private static final int BUFFER_BYTES = 64 << 10;

  private final StorageExecutor executor;
  private final ReadRequest request;
  private final RequestCounter requests;
  private final byte[] buffer = new byte[BUFFER_BYTES];

  /** Creates a compactor that runs in the reduce task that made this request. */
  Compactor(StorageExecutor executor, ReadRequest request, RequestCounter requests) {
    this.executor = executor;
    this.request = request;
    this.requests = requests;
  }

  /** Compacts a group, and returns the new object's length, or 0 if that failed. */
  long compact(CompactionGroup group) {
    Generation generation = request.generation();
    TaskContext task = request.task();
    ObjectPaths paths = ObjectPaths.of(generation);
    // Any block will do as the origin, since no fetch failure is reported here. A task that reads
    // the original object finds what is wrong with it.
    List<ObjectRange> inputs =
        group.inputs().stream()
            .map(
                input ->
                    new ObjectRange(
                        input.in(generation, paths),
                        0,
                        generation.partitions(),
                        request.blocks().get(0),
                        null))
            .toList();
    Path path = paths.compacted(generation.id(), group.number(), task.taskAttemptId());
    try (RangeFetcher fetcher = executor.fetch(inputs, 0, task, requests);
        ObjectSink sink = executor.newSink(path, generation, task, requests)) {
      for (RangeFetcher.Arrival input = fetcher.next(); input != null; input = fetcher.next()) {
        copy(input, sink);
      }
      sink.drain();
      return sink.keep();
    } catch (IOException | IllegalStateException e) {
      task.killTaskIfInterrupted();
      LOG.warn(
          "Could not compact a group of map outputs of {}, so they are read separately: {}",
          generation,
          e.toString());
      return 0;
    }
  }

  /**
   * Copies one object and verifies its checksums. Corrupt bytes would otherwise get a valid
   * checksum in the copy, and be blamed on the wrong map.
   */
  private void copy(RangeFetcher.Arrival input, ObjectSink sink) throws IOException {
    ObjectIndex index = input.index();
    CRC32C checksum = new CRC32C();
    for (int partition = 0; partition < input.range().endPartition(); partition++) {
      checksum.reset();
      for (long rest = index.start(partition + 1) - index.start(partition); rest > 0; ) {
        int count = (int) Math.min(rest, buffer.length);
        IOUtils.readFully(input.bytes(), buffer, 0, count);
        checksum.update(buffer, 0, count);
        sink.write(partition, ByteBuffer.wrap(buffer, 0, count));
        rest -= count;
      }
      index.verify(partition, checksum.getValue());
    }
  }
}
