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

/** Copies a group's objects into one. It never looks inside a frame, so it needs no key. */
final class Compactor {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
  private static final int BUFFER_BYTES = 64 << 10;

  private final StorageExecutor executor;
  private final ReadRequest request;
  private final RequestCounter requests;
  private final byte[] buffer = new byte[BUFFER_BYTES];

  /** It runs in the task of this read. */
  Compactor(StorageExecutor executor, ReadRequest request, RequestCounter requests) {
    this.executor = executor;
    this.request = request;
    this.requests = requests;
  }

  /** Returns the merged object's length, or 0 if there is none. */
  long merge(CompactionGroup group) {
    Generation generation = request.generation();
    TaskContext task = request.task();
    ObjectPaths keys = ObjectPaths.of(generation);
    // No block is ever blamed: a reader of the original finds what is wrong with it.
    List<ObjectRange> inputs =
        group.inputs().stream()
            .map(
                input ->
                    new ObjectRange(
                        input.in(generation, keys),
                        0,
                        generation.partitions(),
                        request.blocks().get(0),
                        null))
            .toList();
    Path path = keys.merged(generation.id(), group.number(), task.taskAttemptId());
    try (RangeFetcher fetcher = executor.fetch(inputs, 0, task, requests);
        ObjectSink sink = executor.newSink(path, generation, task, requests)) {
      for (RangeFetcher.Arrival input = fetcher.next(); input != null; input = fetcher.next()) {
        copy(input, sink);
      }
      sink.drain();
      return sink.keep();
    } catch (IOException | IllegalStateException e) {
      task.killTaskIfInterrupted();
      LOG.warn("Some maps of {} stay unmerged: {}", generation, e.toString());
      return 0;
    }
  }

  /** Damage that was copied would get a valid checksum, and be blamed on the wrong map. */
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
