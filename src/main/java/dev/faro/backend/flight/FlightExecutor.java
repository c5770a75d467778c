package dev.faro.backend.flight;

import dev.faro.backend.common.PartitionedFile;
import dev.faro.config.Settings;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.FrameSink;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.spi.ReadRequest;
import dev.faro.transport.Secret;
import dev.faro.transport.Transport;
import java.io.IOException;
import java.util.Objects;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * The executor side of the {@code flight} backend. It starts the Arrow Flight server for the first
 * map task, and connects to other executors as reduce tasks need them.
 */
final class FlightExecutor implements BackendExecutor {
  private final SparkEnv env;
  private final MapOutputFiles files;
  private @Nullable Transport transport;
  private int port;
  private boolean closed;

  FlightExecutor(SparkEnv env) {
    this.env = env;
    this.files = new MapOutputFiles(PartitionedFile.resolver(env));
  }

  @Override
  public FrameSink openSink(
      Generation generation, MapAttempt attempt, long maxBytesInFlight, TaskContext task)
      throws IOException {
    int shuffleId = generation.shuffleId();
    OutputReference reference =
        new OutputReference(serve(generation), files.issueTicket(shuffleId));
    PartitionedFile file = new PartitionedFile(env, generation, attempt, task);
    return new FlightSink(file, files.of(shuffleId, attempt.id()), reference);
  }

  @Override
  public FrameSource openSource(ReadRequest request) {
    return new FlightSource(request, env, files, () -> transport(request.generation()));
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (transport != null) {
      transport.close();
    }
  }

  private synchronized int serve(Generation generation) {
    if (port == 0) {
      String host = Transport.bindAddress(env);
      int first = Settings.FLIGHT_PORT.from(env.conf());
      port =
          transport(generation)
              .serve(
                  host,
                  first,
                  env.conf(),
                  (request, wake) -> files.open(FetchRequest.parse(request)));
    }
    return port;
  }

  private synchronized Transport transport(Generation generation) {
    if (closed) {
      throw new IllegalStateException("The executor has stopped");
    }
    if (transport == null) {
      String secret = Objects.requireNonNull(generation.properties().get(FlightBackend.SECRET));
      transport = new Transport(Secret.derive(secret, env.securityManager()));
    }
    return transport;
  }
}
