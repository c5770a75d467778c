package dev.faro.pipelined;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.config.Settings;
import dev.faro.transport.Secret;
import dev.faro.transport.Transport;
import java.nio.ByteBuffer;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.spark.SparkEnv;
import org.apache.spark.StreamingShuffleTaskLocation;
import org.apache.spark.util.ThreadUtils;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Holds what the pipelined shuffle tasks of one executor share: the outgoing queues, the flush
 * timer and the Arrow Flight server. Nothing is started until a task needs it.
 */
final class PipelinedExecutor implements AutoCloseable {
  private static final int TIMER_THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());

  final OutgoingQueues outgoing = new OutgoingQueues();
  final ScheduledExecutorService timer =
      Executors.newScheduledThreadPool(
          TIMER_THREADS, ThreadUtils.namedThreadFactory("faro-pipelined-timer"));
  private @Nullable Transport transport;
  private int port;

  /**
   * Starts the server if needed, and returns the location at which reduce tasks find this
   * executor's map tasks. A local master needs no server.
   */
  synchronized StreamingShuffleTaskLocation serve(PipelinedHandle shuffle) {
    SparkEnv env = SparkEnv.get();
    String host = env.blockManager().blockManagerId().host();
    if (port == 0 && !Utils.isLocalMaster(env.conf())) {
      port =
          transport(shuffle)
              .serve(
                  Transport.bindAddress(env),
                  Settings.FLIGHT_PORT.from(env.conf()),
                  env.conf(),
                  (request, wake) -> open(request, env.executorId(), wake));
    }
    return new StreamingShuffleTaskLocation(env.executorId(), host, port);
  }

  /** Starts to receive one partition from all the map tasks of an executor. */
  FrameQueue subscribe(
      PipelinedHandle shuffle, int partition, StreamingShuffleTaskLocation from, Runnable wake) {
    if (isHere(from)) {
      return outgoing.attach(shuffle.shuffleId(), partition, wake);
    }
    byte[] request = request(shuffle.shuffleId(), partition, from.executorId());
    return RemotePartitionQueue.start(transport(shuffle), from, request, wake);
  }

  static boolean isHere(StreamingShuffleTaskLocation location) {
    return location.executorId().equals(SparkEnv.get().executorId());
  }

  @Override
  public synchronized void close() {
    timer.shutdownNow();
    if (transport != null) {
      transport.close();
    }
  }

  /**
   * Builds a request. It names the target executor, so that an eavesdropper cannot replay it to
   * another.
   */
  static byte[] request(int shuffleId, int partition, String executorId) {
    byte[] executor = executorId.getBytes(UTF_8);
    return ByteBuffer.allocate(2 * Integer.BYTES + executor.length)
        .putInt(shuffleId)
        .putInt(partition)
        .put(executor)
        .array();
  }

  QueueResponseBody open(ByteBuffer request, String executorId, Runnable wake) {
    int shuffleId = request.getInt();
    int partition = request.getInt();
    if (!request.equals(UTF_8.encode(executorId))) {
      throw new IllegalArgumentException("The request was made for another executor");
    }
    return new QueueResponseBody(outgoing.attach(shuffleId, partition, wake));
  }

  private synchronized Transport transport(PipelinedHandle shuffle) {
    if (timer.isShutdown()) {
      throw new IllegalStateException("The executor has stopped");
    }
    if (transport == null) {
      transport = new Transport(Secret.derive(shuffle.secret, SparkEnv.get().securityManager()));
    }
    return transport;
  }
}
