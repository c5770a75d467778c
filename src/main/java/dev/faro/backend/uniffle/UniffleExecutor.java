package dev.faro.backend.uniffle;

import dev.faro.backend.common.ClientThreads;
import dev.faro.backend.common.ServiceSink;
import dev.faro.backend.common.ServiceSource;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.FrameSink;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.spi.ReadRequest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.uniffle.client.api.ShuffleWriteClient;
import org.jspecify.annotations.Nullable;

/**
 * The executor side of the {@code uniffle} backend, which shares one Uniffle client among the
 * executor's tasks.
 */
final class UniffleExecutor implements BackendExecutor {
  private static final int MAX_BUFFER_BYTES = 4 << 20;

  /**
   * How many buffers of data a map task has in flight: the one being filled, the one being sent,
   * its copy as blocks, and their copy in the request.
   */
  private static final int COPIES = 4;

  private record Connection(UniffleSettings settings, ShuffleWriteClient client) {}

  private final SparkConf conf;
  private final ClientThreads threads =
      new ClientThreads(
          "Uniffle", ClientThreads.named("faro-uniffle", UniffleExecutor.class.getClassLoader()));
  private final Map<Integer, UniffleShuffle> shuffles = new ConcurrentHashMap<>();
  private @Nullable Connection connection;

  UniffleExecutor(SparkConf conf) {
    this.conf = conf;
  }

  @Override
  public FrameSink openSink(
      Generation generation, MapAttempt attempt, long maxBytesInFlight, TaskContext task) {
    int bufferBytes = (int) Math.min(MAX_BUFFER_BYTES, maxBytesInFlight / COPIES);
    return new ServiceSink(
        new UnifflePusher(shuffle(generation), attempt), bufferBytes, threads, task);
  }

  @Override
  public FrameSource openSource(ReadRequest request) {
    return ServiceSource.start(
        request, threads, new UniffleReader(shuffle(request.generation()), request));
  }

  @Override
  public void forget(int generationId) {
    shuffles.remove(generationId);
  }

  @Override
  public synchronized void close() {
    threads.close();
    if (connection != null) {
      connection.client.close();
    }
  }

  private UniffleShuffle shuffle(Generation generation) {
    return shuffles.computeIfAbsent(
        generation.id(),
        id -> {
          Connection shared = connect(generation);
          ServerAssignment assignment = ServerAssignment.parse(generation.properties());
          return new UniffleShuffle(
              id, assignment, shared.settings, shared.client, hadoop(assignment));
        });
  }

  /**
   * Creates the client with the driver's settings, which include the coordinator's defaults. The
   * client connects lazily.
   */
  private synchronized Connection connect(Generation generation) {
    threads.requireOpen();
    if (connection == null) {
      UniffleSettings settings = UniffleSettings.among(generation.properties());
      connection = new Connection(settings, settings.newClient());
    }
    return connection;
  }

  private Configuration hadoop(ServerAssignment assignment) {
    if (assignment.storage().isEmpty()) {
      return new Configuration(false);
    }
    Configuration hadoop = SparkHadoopUtil.get().newConfiguration(conf);
    assignment.storage().getConfItems().forEach(hadoop::set);
    return hadoop;
  }
}
