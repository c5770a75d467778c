package dev.faro.api;

import dev.faro.exchange.write.MessagePusher;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Takes one map task's batches. Any thread may call it until the {@link ArrowProducer} returns, and
 * calls from several run one at a time.
 */
public final class ArrowPusher {
  private final MessagePusher pusher;

  ArrowPusher(MessagePusher pusher) {
    this.pusher = pusher;
  }

  /**
   * Adds rows to a partition, and waits while the backend is behind. After any error the task
   * fails, whatever the caller does.
   *
   * @param messages from its position to its limit, whole Arrow IPC messages: record batches with
   *     no compression or dictionaries, or a complete stream, whose schema is then checked. It may
   *     be direct, is not changed, and may be reused once this returns.
   * @throws IllegalArgumentException if the partition or the bytes do not fit the shuffle
   * @throws org.apache.spark.TaskKilledException once Spark has killed the task
   */
  public void push(int partition, ByteBuffer messages) throws IOException {
    pusher.push(partition, messages.duplicate());
  }

  /** Whether Spark no longer wants the task, so that the engine should stop. It never waits. */
  public boolean isCancelled() {
    return pusher.isCancelled();
  }
}
