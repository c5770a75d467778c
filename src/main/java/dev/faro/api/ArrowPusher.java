package dev.faro.api;

import dev.faro.exchange.write.MessagePusher;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Accepts the Arrow batches that one map task writes to a shuffle. Any thread may call it until the
 * {@link ArrowProducer} returns, and concurrent calls run one at a time.
 */
public final class ArrowPusher {
  private final MessagePusher pusher;

  ArrowPusher(MessagePusher pusher) {
    this.pusher = pusher;
  }

  /**
   * Adds rows to a partition, and blocks while the backend applies backpressure. After any error
   * the task fails, even if the caller catches it.
   *
   * @param messages whole Arrow IPC messages, between the buffer's position and its limit. They are
   *     either record batches without compression or dictionaries, or a complete stream, whose
   *     schema is then checked. The buffer may be direct, is not changed, and may be reused once
   *     this returns.
   * @throws IllegalArgumentException if the partition or the bytes do not fit the shuffle
   * @throws org.apache.spark.TaskKilledException once Spark has killed the task
   */
  public void push(int partition, ByteBuffer messages) throws IOException {
    pusher.push(partition, messages.duplicate());
  }

  /**
   * Whether the task has been killed or has ended, so that the engine should stop. This never
   * blocks.
   */
  public boolean isCancelled() {
    return pusher.isCancelled();
  }
}
