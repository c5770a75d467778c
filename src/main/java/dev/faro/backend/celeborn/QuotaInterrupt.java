package dev.faro.backend.celeborn;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Enables Celeborn to interrupt Faro's shuffles when the user is over quota. From 0.6.3 on, the
 * lifecycle manager interrupts only shuffles whose ids it has issued, so this class makes it issue
 * every id that Faro uses.
 */
final class QuotaInterrupt implements AutoCloseable {
  private final Supplier<CelebornApi.Client> connection;
  private volatile CelebornApi.@Nullable Client client;
  private int issued;

  QuotaInterrupt(Supplier<CelebornApi.Client> connection) {
    this.connection = connection;
  }

  /**
   * Issues every id up to this one, because generations are registered in any order, and other
   * backends use some of the ids.
   */
  synchronized void issueIdsUpTo(int generationId) {
    CelebornApi.Client connected = client;
    if (connected == null) {
      connected = connection.get();
      client = connected;
    }
    for (; issued <= generationId; issued++) {
      connected.announce(issued);
    }
  }

  @Override
  public void close() {
    CelebornApi.Client connected = client;
    if (connected != null) {
      connected.close();
    }
  }
}
