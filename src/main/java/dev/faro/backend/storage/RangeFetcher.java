package dev.faro.backend.storage;

import dev.faro.spi.LostOutputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prefetches ranges of stored objects in parallel, within a memory budget, and returns them one at
 * a time.
 *
 * <p>A range of a compacted object is verified before any of it is returned, so that the original
 * map objects can still be read instead if it is corrupt.
 */
final class RangeFetcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RangeFetcher.class);
  private static final int MAX_PIECE_BYTES = 8 << 20;

  static final int MAX_REQUESTS = 32;

  /**
   * A range whose first bytes have arrived. Its stream must be read to the end before the next
   * range is taken.
   */
  record Arrival(ObjectRange range, ObjectIndex index, InputStream bytes) {}

  /**
   * A range that is waiting for its object's index, or for the last of its pieces to be requested.
   */
  private static final class Waiting {
    final ObjectRange range;
    final ObjectReader.Opened object;
    final CompletableFuture<ObjectIndex> index;
    long requestedBytes;

    Waiting(ObjectRange range, ObjectReader.Opened object) {
      this.range = range;
      this.object = object;
      this.index = object.index();
    }
  }

  private record Piece(
      ObjectRange range,
      ObjectIndex index,
      CompletableFuture<ByteBuffer> bytes,
      int length,
      boolean last) {}

  private final ObjectReader reader;
  private final long budget;
  private final int pageBytes;
  private final TaskContext task;
  private final RequestCounter requests;
  private final Deque<ObjectRange> unopened;
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private final Queue<Piece> pieces = new ConcurrentLinkedQueue<>();
  private long heldBytes;
  private long waitedNanos;
  private volatile boolean closed;

  RangeFetcher(
      List<ObjectRange> ranges,
      ObjectReader reader,
      long budget,
      int pageBytes,
      TaskContext task,
      RequestCounter requests) {
    this.unopened = new ArrayDeque<>(ranges);
    this.reader = reader;
    this.budget = budget;
    this.pageBytes = pageBytes;
    this.task = task;
    this.requests = requests;
  }

  /** Returns the next range, or null if none is left. */
  @Nullable Arrival next() throws IOException {
    for (Piece first = take(); first != null; first = take()) {
      ObjectRange range = first.range;
      try {
        ByteBuffer bytes = await(first.bytes);
        if (range.isCompacted()) {
          first.index.verify(range.startPartition(), range.endPartition(), bytes);
        }
        return new Arrival(range, first.index, new Stream(first, bytes));
      } catch (IOException e) {
        useOriginalsOrFail(range, e);
      }
    }
    return null;
  }

  long waitedNanos() {
    return waitedNanos;
  }

  /** Cancels the outstanding requests. Any thread may call this. */
  @Override
  public void close() {
    closed = true;
    for (Piece piece = pieces.poll(); piece != null; piece = pieces.poll()) {
      piece.bytes.cancel(false);
    }
  }

  private @Nullable Piece take() throws IOException {
    prefetch(/* mayWait= */ true);
    Piece piece = pieces.poll();
    if (closed) {
      throw new IOException("The read was closed");
    } else if (piece != null) {
      heldBytes -= piece.length;
      prefetch(/* mayWait= */ false);
    }
    return piece;
  }

  /**
   * Requests pieces until the budget is used. An index that is late or lost is handled only after
   * all the pieces before it have been taken.
   */
  private void prefetch(boolean mayWait) throws IOException {
    while (!closed && pieces.size() < MAX_REQUESTS && heldBytes < budget / 2) {
      while (waiting.size() < MAX_REQUESTS && !unopened.isEmpty()) {
        ObjectRange range = unopened.remove();
        waiting.add(new Waiting(range, reader.open(range.object(), requests)));
      }
      Waiting head = waiting.peek();
      if (head == null
          || !((mayWait && pieces.isEmpty())
              || (head.index.isDone() && !head.index.isCompletedExceptionally()))) {
        return;
      }
      try {
        requestPiece(head, await(head.index));
      } catch (IOException e) {
        useOriginalsOrFail(waiting.remove().range, e);
      }
    }
  }

  private void requestPiece(Waiting head, ObjectIndex index) {
    ObjectRange range = head.range;
    long from = index.start(range.startPartition()) + head.requestedBytes;
    long rest = index.start(range.endPartition()) - from;
    if (range.isCompacted() && rest > budget / 2) {
      // The range is too large to verify in memory, and so it is also large enough to read
      // efficiently from each map's object.
      unopened.addAll(waiting.remove().range.replacements());
      return;
    }
    int length =
        (int) (range.isCompacted() ? rest : Math.min(rest, Math.min(MAX_PIECE_BYTES, budget / 4)));
    CompletableFuture<ByteBuffer> bytes =
        length == 0
            ? CompletableFuture.completedFuture(ByteBuffer.allocate(0))
            : head.object.read(from, length, pageBytes, requests);
    pieces.add(new Piece(range, index, bytes, length, length == rest));
    heldBytes += length;
    head.requestedBytes += length;
    if (length == rest) {
      waiting.remove();
    }
  }

  private void useOriginalsOrFail(ObjectRange range, IOException failure) throws IOException {
    if (!DamagedObjectException.meansLoss(failure)) {
      throw failure;
    } else if (!range.isCompacted()) {
      throw new LostOutputException(range.origin(), failure.toString(), failure);
    }
    LOG.warn(
        "The compacted object {} is lost or corrupt, so its map outputs are read instead: {}",
        range.object().path(),
        failure.toString());
    unopened.addAll(range.replacements());
  }

  private <T> T await(Future<T> result) throws IOException {
    long start = System.nanoTime();
    try {
      return RetryingCalls.await(result, task);
    } finally {
      waitedNanos += System.nanoTime() - start;
    }
  }

  private final class Stream extends InputStream {
    private ByteBuffer current;
    private boolean last;

    Stream(Piece first, ByteBuffer bytes) {
      this.current = bytes;
      this.last = first.last;
    }

    @Override
    public int read() throws IOException {
      return advance() ? current.get() & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      if (length > 0 && !advance()) {
        return -1;
      }
      int count = Math.min(length, current.remaining());
      current.get(target, offset, count);
      return count;
    }

    private boolean advance() throws IOException {
      while (!current.hasRemaining() && !last) {
        Piece piece = Objects.requireNonNull(take());
        current = await(piece.bytes);
        last = piece.last;
      }
      return current.hasRemaining();
    }
  }
}
