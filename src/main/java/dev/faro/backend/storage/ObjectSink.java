package dev.faro.backend.storage;

import dev.faro.backend.common.SegmentedFile;
import dev.faro.spi.FrameSink;
import dev.faro.spi.MapAttempt;
import dev.faro.spi.Requests;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes frames to a local temporary file, and then uploads them to the store as one object, in
 * partition order.
 */
final class ObjectSink implements FrameSink {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectSink.class);

  private final Supplier<ObjectStore> store;
  private final RetryingCalls calls;
  private final Path path;
  private final TaskContext task;
  private final RequestCounter requests;
  private final SegmentedFile file;

  /**
   * The upload's stream, which is opened early because some connectors spend a request on that.
   * Whoever takes it from here must close or discard it.
   */
  private final AtomicReference<@Nullable CompletableFuture<FSDataOutputStream>> opening;

  private @Nullable CompletableFuture<Long> upload;
  private volatile @Nullable FSDataOutputStream uploading;
  private long frameBytes;
  private long length;
  private volatile boolean committed;
  private volatile boolean closed;

  ObjectSink(
      Supplier<ObjectStore> store,
      RetryingCalls calls,
      Path path,
      int partitions,
      TaskContext task,
      RequestCounter requests)
      throws IOException {
    this.store = store;
    this.calls = calls;
    this.path = path;
    this.task = task;
    this.requests = requests;
    this.file =
        new SegmentedFile(
            SparkEnv.get().blockManager().diskBlockManager().createTempShuffleBlock()._2(),
            partitions);
    this.opening = new AtomicReference<>(calls.runUnhedged(() -> store.get().create(path)));
  }

  @Override
  public void write(int partition, ByteBuffer frame) throws IOException {
    file.write(partition, frame);
    frameBytes += frame.remaining();
  }

  @Override
  public void drain() throws IOException {
    file.finish();
    if (frameBytes > 0) {
      // Wait here, where the task can be killed, and where a failure to open is not retried a
      // second time.
      RetryingCalls.await(Objects.requireNonNull(opening.get()), task);
      upload = calls.runUnhedged(this::bytesUploaded, this::upload);
      length = RetryingCalls.await(upload, task);
    }
  }

  @Override
  public Optional<String> commit(MapAttempt winner) {
    return Optional.of(Long.toString(keep()));
  }

  /** Keeps the uploaded object when this sink is closed, and returns its length. */
  long keep() {
    committed = true;
    return length;
  }

  @Override
  public Requests requests() {
    return requests.total();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Anything left is deleted with its shuffle.
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    CompletableFuture<FSDataOutputStream> unused = opening.getAndSet(null);
    if (unused != null) {
      unused.thenAccept(out -> calls.runUnhedged(() -> discard(out)));
    }
    if (upload != null && !committed) {
      upload.cancel(false);
      calls.runUnhedged(this::delete);
    }
    file.close();
  }

  private long upload() throws IOException {
    CompletableFuture<FSDataOutputStream> opened = opening.getAndSet(null);
    FSDataOutputStream out = opened == null ? store.get().create(path) : opened.join();
    uploading = out;
    long written;
    try {
      ObjectIndex.Writer indexed = new ObjectIndex.Writer(out, file.partitionLengths());
      file.copyByPartition(indexed);
      written = indexed.finish();
    } catch (IOException | RuntimeException | FSError e) {
      try {
        discard(out);
      } catch (IOException | FSError alsoFailed) {
        // Throw the first error, which decides whether a retry can succeed.
        LOG.debug("Could not discard {}", path, alsoFailed);
      }
      throw e;
    }
    requests.put(written);
    out.close();
    if (closed && !committed) {
      delete();
    }
    return written;
  }

  private long bytesUploaded() {
    FSDataOutputStream out = uploading;
    return out == null ? 0 : out.getPos();
  }

  private boolean discard(FSDataOutputStream out) throws IOException {
    store.get().discard(out, path);
    return true;
  }

  private boolean delete() throws IOException {
    store.get().delete(path);
    return true;
  }
}
