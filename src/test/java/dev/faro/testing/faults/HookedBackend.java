package dev.faro.testing.faults;

import dev.faro.backend.celeborn.CelebornBackend;
import dev.faro.backend.celeborn.HookedClient;
import dev.faro.backend.local.LocalBackend;
import dev.faro.spi.BackendDriver;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.FrameSink;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.spi.ReadRequest;
import dev.faro.spi.ShuffleBackend;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;

/** A real backend with {@link Hooks} around its calls, named {@code hooked-} and the real name. */
public abstract class HookedBackend implements ShuffleBackend {
  public static final String LOCAL = "hooked-local";
  public static final String CELEBORN = "hooked-celeborn";

  private static volatile BiConsumer<Integer, String> stopDemand;

  private final ShuffleBackend real;

  /** The local backend. */
  public static final class Local extends HookedBackend {
    public Local() {
      super(new LocalBackend());
    }
  }

  /** The Celeborn backend, with hooks around its client too. */
  public static final class Celeborn extends HookedBackend {
    public Celeborn() {
      super(new CelebornBackend());
    }

    @Override
    public BackendExecutor startExecutor(SparkConf conf) {
      return new HookedExecutor(HookedClient.startExecutor(conf));
    }
  }

  /** Does what a service does that wants a generation's writing to stop. */
  public static void demandStop(int generationId, String reason) {
    stopDemand.accept(generationId, reason);
  }

  private HookedBackend(ShuffleBackend real) {
    this.real = real;
  }

  @Override
  public String name() {
    return "hooked-" + real.name();
  }

  @Override
  public Storage storage() {
    return real.storage();
  }

  @Override
  public void checkSetup(SparkConf conf) {
    real.checkSetup(conf);
  }

  @Override
  public Optional<String> objection(SparkConf conf) {
    return real.objection(conf);
  }

  @Override
  public BackendDriver startDriver(SparkConf conf) {
    return new HookedDriver(real.startDriver(conf));
  }

  @Override
  public BackendExecutor startExecutor(SparkConf conf) {
    return new HookedExecutor(real.startExecutor(conf));
  }

  private record HookedDriver(BackendDriver real) implements BackendDriver {
    @Override
    public Optional<String> outage() {
      return real.outage();
    }

    @Override
    public void onStopDemand(BiConsumer<Integer, String> cancel) {
      stopDemand = cancel;
    }

    @Override
    public String endpoint() {
      return real.endpoint();
    }

    @Override
    public Map<String, String> register(int generationId, int maps, int partitions) {
      Generation generation = new Generation(generationId, -1, maps, partitions, Map.of());
      Hooks.fire(Point.REGISTERING, new Call(generation, null, null, -1, null, null));
      return real.register(generationId, maps, partitions);
    }

    @Override
    public void remove(int generationId) {
      real.remove(generationId);
    }

    @Override
    public void close() {
      real.close();
    }
  }

  private record HookedExecutor(BackendExecutor real) implements BackendExecutor {
    @Override
    public FrameSink openSink(
        Generation generation, MapAttempt attempt, long maxBytesInFlight, TaskContext task)
        throws IOException {
      HookedSink sink =
          new HookedSink(
              real.openSink(generation, attempt, maxBytesInFlight, task), generation, task);
      sink.fire(Point.SINK_OPENED);
      return sink;
    }

    @Override
    public FrameSource openSource(ReadRequest request) throws IOException {
      Hooks.fire(
          Point.OPENING_SOURCE,
          new Call(request.generation(), request.task(), null, -1, null, request));
      return real.openSource(request);
    }

    @Override
    public void forget(int generationId) {
      real.forget(generationId);
    }

    @Override
    public void close() {
      real.close();
    }
  }

  private record HookedSink(FrameSink real, Generation generation, TaskContext task)
      implements FrameSink {
    @Override
    public void write(int partition, ByteBuffer frame) throws IOException {
      Hooks.fire(Point.WRITING, new Call(generation, task, real, partition, frame, null));
      if (frame.hasRemaining()) {
        real.write(partition, frame);
      }
    }

    @Override
    public void drain() throws IOException {
      fire(Point.DRAINING);
      real.drain();
      fire(Point.DRAINED);
    }

    @Override
    public Optional<String> commit(MapAttempt winner) throws IOException {
      fire(Point.CLAIMED);
      Optional<String> reference = real.commit(winner);
      fire(Point.COMMITTED);
      return reference;
    }

    @Override
    public long blockedNanos() {
      return real.blockedNanos();
    }

    @Override
    public long bytesInFlight() {
      return real.bytesInFlight();
    }

    @Override
    public void close() throws IOException {
      real.close();
    }

    void fire(Point point) {
      Hooks.fire(point, new Call(generation, task, real, -1, null, null));
    }
  }
}
