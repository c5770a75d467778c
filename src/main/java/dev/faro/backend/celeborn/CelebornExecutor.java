package dev.faro.backend.celeborn;

import dev.faro.backend.common.ClientThreads;
import dev.faro.backend.common.Pusher;
import dev.faro.backend.common.ServiceSink;
import dev.faro.backend.common.ServiceSource;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.FrameSink;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.spi.ReadRequest;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Opens Celeborn writers and readers for an executor's tasks, which share one client. Celeborn's
 * own shuffle manager uses a different client.
 */
final class CelebornExecutor implements BackendExecutor {
  private static final int MAX_BUNDLE_BYTES = 1 << 20;

  private final CelebornApi api;
  private final Map<String, String> settings;
  private final ClientThreads threads;
  private volatile CelebornApi.@Nullable Client client;

  CelebornExecutor(CelebornApi api, SparkConf conf) {
    this.api = api;
    this.settings = CelebornSettings.forClient(conf);
    this.threads =
        new ClientThreads("Celeborn", ClientThreads.named("faro-celeborn", api.loader()));
  }

  @Override
  public FrameSink openSink(
      Generation generation, MapAttempt attempt, long maxBytesInFlight, TaskContext task) {
    Pusher pusher =
        new CelebornPusher(() -> client(generation), generation, attempt, maxBytesInFlight / 2);
    return new ServiceSink(
        pusher, (int) Math.min(MAX_BUNDLE_BYTES, maxBytesInFlight / 4), threads, task);
  }

  @Override
  public FrameSource openSource(ReadRequest request) {
    return ServiceSource.start(
        request, threads, new CelebornReader(() -> client(request.generation()), request));
  }

  @Override
  public void forget(int generationId) {
    CelebornApi.Client connected = client;
    if (connected != null) {
      connected.forget(generationId);
    }
  }

  @Override
  public synchronized void close() {
    threads.close();
    CelebornApi.Client connected = client;
    if (connected != null) {
      connected.close();
    }
  }

  /** Connects on first use, which is always on one of {@link #threads}. */
  private synchronized CelebornApi.Client client(Generation generation) {
    threads.requireOpen();
    CelebornApi.Client connected = client;
    if (connected == null) {
      connected = api.connect(generation.properties(), settings);
      client = connected;
    }
    return connected;
  }
}
