package dev.faro.backend.celeborn;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes Faro's shuffles ones that a quota interrupt can name. From 0.6.3 on the lifecycle manager
 * names only those whose id it has issued, so it is made to issue every id that Faro uses.
 */
final class QuotaInterrupt implements AutoCloseable {
  private final Supplier<CelebornApi.Client> connection;
  private volatile CelebornApi.@Nullable Client client;
  private int issued;

  QuotaInterrupt(Supplier<CelebornApi.Client> connection) {
    this.connection = connection;
  }

  /** Ids come in any order, and other backends take some. */
  synchronized void cover(int generationId) {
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
