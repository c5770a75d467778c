package dev.faro.backend.celeborn;

import dev.faro.backend.common.Pusher;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Pushes one map task attempt's output to Celeborn, and limits the bytes that are not yet
 * acknowledged. Celeborn's client limits only the number of requests.
 */
final class CelebornPusher implements Pusher {
  /**
   * This is the client's default size for a request of several batches. A larger batch gains
   * nothing by sharing a request.
   */
  private static final int MERGE_BELOW_BYTES = 64 << 10;

  private final Supplier<CelebornApi.Client> connection;
  private final Generation generation;
  private final CelebornApi.Attempt attempt;
  private final long maxUnacknowledgedBytes;

  private volatile CelebornApi.@Nullable Client client;
  private volatile boolean released;
  private long unacknowledged;

  CelebornPusher(
      Supplier<CelebornApi.Client> connection,
      Generation generation,
      MapAttempt attempt,
      long maxUnacknowledgedBytes) {
    this.connection = connection;
    this.generation = generation;
    this.attempt = toCelebornAttempt(generation, attempt);
    this.maxUnacknowledgedBytes = maxUnacknowledgedBytes;
  }

  @Override
  public void push(int partition, byte[] bytes, int offset, int length) throws IOException {
    // The client does not report individual acknowledgements, so the only way to get under the
    // limit is to wait for all of them.
    if (unacknowledged + length > maxUnacknowledgedBytes) {
      drain();
    }
    if (length < MERGE_BELOW_BYTES) {
      client().merge(attempt, partition, bytes, offset, length);
    } else {
      client().push(attempt, partition, bytes, offset, length);
    }
    unacknowledged += length;
    if (unacknowledged >= maxUnacknowledgedBytes) {
      drain();
    }
  }

  @Override
  public long unacknowledgedBytes() {
    return unacknowledged;
  }

  @Override
  public void drain() throws IOException {
    if (unacknowledged > 0) {
      client().drain(attempt);
      unacknowledged = 0;
    }
  }

  @Override
  public void commit(MapAttempt winner) throws IOException {
    client().commit(toCelebornAttempt(generation, winner));
  }

  @Override
  public void release() {
    released = true;
    CelebornApi.Client connected = client;
    if (connected != null) {
      connected.release(attempt);
    }
  }

  @Override
  public boolean isReleased() {
    return released;
  }

  private CelebornApi.Client client() throws IOException {
    CelebornApi.Client connected = client;
    if (connected == null) {
      connected = connection.get();
      client = connected;
    }
    // After a release the client would start afresh, and forget what it had failed to send.
    if (released) {
      throw new IOException("The attempt was aborted");
    }
    return connected;
  }

  /**
   * Converts an attempt to Celeborn's 32-bit numbering. Two attempts of one map would have to be
   * 2^31 tasks apart to get the same number.
   */
  private static CelebornApi.Attempt toCelebornAttempt(Generation generation, MapAttempt attempt) {
    return new CelebornApi.Attempt(
        generation.id(),
        attempt.mapIndex(),
        (int) (attempt.id() & Integer.MAX_VALUE),
        generation.maps(),
        generation.partitions());
  }
}
