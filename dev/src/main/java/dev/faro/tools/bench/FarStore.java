package dev.faro.tools.bench;

import dev.faro.testing.s3.S3Proxy;
import dev.faro.testing.s3.S3Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** An S3 server at a cloud's distance, whose requests are counted from outside Faro. */
final class FarStore implements AutoCloseable {
  private static final int DELAY_MILLIS = 30;

  private final S3Proxy proxy;
  private final List<Long> countsAfterRuns = new ArrayList<>();

  FarStore(S3Server server) throws IOException {
    proxy = new S3Proxy(server.port());
    proxy.treat(
        request -> {
          Thread.sleep(DELAY_MILLIS);
          return S3Proxy.Treatment.PASS;
        });
  }

  int port() {
    return proxy.port();
  }

  void endRun() {
    countsAfterRuns.add(proxy.requests());
  }

  /** From the end of one run to the end of the next, so with a clean-up. Starts a new count. */
  String endWorkload() {
    OptionalLong most =
        IntStream.range(1, countsAfterRuns.size())
            .mapToLong(run -> countsAfterRuns.get(run) - countsAfterRuns.get(run - 1))
            .max();
    countsAfterRuns.clear();
    return most.isEmpty()
        ? "Counting requests takes two runs."
        : "With %d ms added to each, a run made at most %,d requests."
            .formatted(DELAY_MILLIS, most.getAsLong());
  }

  @Override
  public void close() throws IOException {
    proxy.close();
  }
}
