package dev.faro.backend.flight;

import dev.faro.spi.Block;
import dev.faro.spi.FrameSource;
import dev.faro.spi.LostOutputException;
import dev.faro.spi.ReadRequest;
import dev.faro.transport.ReadTimeouts;
import dev.faro.transport.ResponseBody;
import dev.faro.transport.ResponseStream;
import dev.faro.transport.Transport;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.storage.BlockManagerId;
import org.jspecify.annotations.Nullable;

/**
 * Reads a reduce task's blocks for the {@code flight} backend, as one stream from each executor.
 * Local files are read first, while calls to other executors prefetch. As many calls are open at
 * once as fit in {@code spark.reducer.maxSizeInFlight}.
 */
final class FlightSource implements FrameSource {
  private record Stream(List<Block> blocks, InputStream bytes, long heldBytes) {}

  private final ReadRequest request;
  private final String executorId;
  private final MapOutputFiles files;
  private final Supplier<Transport> transport;
  private final ReadTimeouts timeouts;
  private final Deque<List<Block>> waiting;
  private final Deque<Stream> open = new ArrayDeque<>();
  private long availableBytes;
  private boolean reading;
  private boolean closed;

  FlightSource(
      ReadRequest request, SparkEnv env, MapOutputFiles files, Supplier<Transport> transport) {
    SparkConf conf = env.conf();
    this.request = request;
    this.executorId = env.executorId();
    this.files = files;
    this.transport = transport;
    this.timeouts = new ReadTimeouts(idleTimeout(conf), request.task()::isInterrupted);
    this.availableBytes = (Long) conf.get(package$.MODULE$.REDUCER_MAX_SIZE_IN_FLIGHT()) << 20;
    this.waiting = new ArrayDeque<>(byExecutor());
  }

  @Override
  public synchronized @Nullable Part next() throws IOException {
    if (closed) {
      throw new IOException("The read was closed");
    }
    if (reading) {
      Stream done = open.remove();
      done.bytes.close();
      availableBytes += done.heldBytes;
    }
    while (!waiting.isEmpty()
        && (open.isEmpty() || heldBytes(waiting.element()) <= availableBytes)) {
      Stream started = start(waiting.remove());
      open.add(started);
      availableBytes -= started.heldBytes;
    }
    reading = !open.isEmpty();
    return reading ? part(open.element()) : null;
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    while (!open.isEmpty()) {
      open.remove().bytes.close();
    }
  }

  private Part part(Stream stream) {
    boolean remote = !isLocal(stream.blocks);
    if (remote) {
      request.metrics().incRemoteBlocksFetched(stream.blocks.size());
    } else {
      request.metrics().incLocalBlocksFetched(stream.blocks.size());
    }
    return new Part(
        new MeteredStream(stream.bytes, request.metrics(), remote), stream.blocks.get(0));
  }

  private Stream start(List<Block> blocks) throws LostOutputException {
    Block first = blocks.get(0);
    FetchRequest fetch = FetchRequest.of(blocks);
    try {
      InputStream bytes =
          isLocal(blocks)
              ? files.open(fetch)
              : transport
                  .get()
                  .download(
                      first.location().host(),
                      OutputReference.of(first).port(),
                      fetch.toBytes(),
                      timeouts);
      return new Stream(blocks, bytes, heldBytes(blocks));
    } catch (IllegalArgumentException e) {
      throw new LostOutputException(first, String.valueOf(e.getMessage()), e);
    }
  }

  private List<List<Block>> byExecutor() {
    Map<BlockManagerId, List<Block>> groups = new LinkedHashMap<>();
    for (Block block : request.blocks()) {
      groups.computeIfAbsent(block.location(), location -> new ArrayList<>()).add(block);
    }
    List<List<Block>> order = new ArrayList<>(groups.values());
    // Randomize the order, so that reducers do not all start at the same server.
    Collections.shuffle(order);
    order.sort((a, b) -> Boolean.compare(isLocal(b), isLocal(a)));
    return order;
  }

  /**
   * Returns the most that a call can buffer, or less if the map statuses say that there is less to
   * fetch.
   */
  private long heldBytes(List<Block> blocks) {
    long estimate = blocks.stream().mapToLong(Block::estimatedBytes).sum();
    return isLocal(blocks)
        ? 0
        : Math.min(ResponseStream.MAX_BUFFERED_BYTES, Math.max(ResponseBody.CHUNK_BYTES, estimate));
  }

  private boolean isLocal(List<Block> blocks) {
    return blocks.get(0).location().executorId().equals(executorId);
  }

  private static Duration idleTimeout(SparkConf conf) {
    String general = conf.get("spark.network.timeout", "120s");
    return Duration.ofSeconds(conf.getTimeAsSeconds("spark.shuffle.io.connectionTimeout", general));
  }
}
