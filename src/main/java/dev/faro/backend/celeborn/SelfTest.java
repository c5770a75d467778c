package dev.faro.backend.celeborn;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.faro.backend.celeborn.CelebornApi.Attempt;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Supplier;

/**
 * Writes and reads a tiny shuffle on the real Celeborn cluster, to check a client version that Faro
 * has not been tested with. It checks that pushed and merged batches each arrive once, that the
 * first commit of a map wins, and that a range of maps is read exactly.
 */
final class SelfTest {
  private static final int MAPS = 2;

  private final Supplier<CelebornApi.Client> connection;
  private final CelebornApi.Lifecycle lifecycle;
  private final String clientName;

  /** This counts down, because the ids of real shuffles count up and no id may be used twice. */
  private int shuffleId = Integer.MAX_VALUE;

  private boolean passed;

  SelfTest(
      Supplier<CelebornApi.Client> connection, CelebornApi.Lifecycle lifecycle, String clientName) {
    this.connection = connection;
    this.lifecycle = lifecycle;
    this.clientName = clientName;
  }

  /** Runs the test, unless it has passed. */
  synchronized void require() {
    if (passed) {
      return;
    }
    shuffleId--;
    CelebornApi.Client client = connection.get();
    try {
      Attempt winner = write(client, 0, 1);
      Attempt loser = write(client, 0, 2);
      for (Attempt attempt : List.of(winner, loser, write(client, 1, 3))) {
        client.commit(attempt);
      }
      expect(client, 0, Integer.MAX_VALUE, "merged 1", "merged 3", "pushed 1", "pushed 3");
      expect(client, 1, MAPS, "merged 3", "pushed 3");
      passed = true;
    } catch (Exception e) {
      throw new IllegalStateException(
          "%s failed Faro's self-test: %s. If the cluster is sound, use the client of a release that docs/compatibility.md lists."
              .formatted(clientName, e.getMessage()),
          e);
    } finally {
      client.close();
      lifecycle.unregister(shuffleId, /* announced= */ false);
    }
  }

  private Attempt write(CelebornApi.Client client, int map, int number) throws IOException {
    Attempt attempt = new Attempt(shuffleId, map, number, MAPS, 1);
    byte[] merged = ("merged " + number + "\n").getBytes(US_ASCII);
    client.merge(attempt, 0, merged, 0, merged.length);
    client.drain(attempt);
    byte[] pushed = ("pushed " + number + "\n").getBytes(US_ASCII);
    client.push(attempt, 0, pushed, 0, pushed.length);
    client.drain(attempt);
    return attempt;
  }

  private void expect(CelebornApi.Client client, int startMap, int endMap, String... batches)
      throws IOException {
    try (InputStream stored = client.read(shuffleId, 0, startMap, endMap, 0)) {
      List<String> read = new String(stored.readAllBytes(), US_ASCII).lines().sorted().toList();
      if (!read.equals(List.of(batches))) {
        throw new IOException(
            "it did not read back the %d batches of the winners".formatted(batches.length));
      }
    }
  }
}
