package dev.faro.backend.celeborn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.backend.common.ClientThreads;
import dev.faro.backend.common.ServiceSink;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.testing.faults.Hooks;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The orders of calls that make Celeborn's client commit part of an output never reach it. */
@Timeout(120)
class CelebornSinkTest {
  private static final MapAttempt ATTEMPT = new MapAttempt(0, 1);

  private final ClientThreads threads = new ClientThreads("Celeborn", Thread::new);
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private volatile Hooks.ClientHook client = method -> {};
  private final ServiceSink sink =
      new ServiceSink(
          new CelebornPusher(
              this::scriptedClient, new Generation(0, 0, 1, 1, Map.of()), ATTEMPT, 1000),
          100,
          threads,
          org.apache.spark.TaskContext$.MODULE$.empty());

  @BeforeEach
  void write() throws IOException {
    sink.write(0, ByteBuffer.allocate(10));
  }

  @AfterEach
  void close() {
    sink.close();
    threads.close();
  }

  @Test
  void noCommitBeforeADrain() {
    assertCommitRefused(0);
  }

  @Test
  void noCommitAfterAnAbort() throws IOException {
    sink.drain();
    sink.close();
    assertCommitRefused(0);
  }

  @Test
  void noCommitAfterAFailedDrain() {
    failIn("drain");
    assertThatThrownBy(sink::drain).hasRootCauseMessage("staged");
    assertCommitRefused(0);
  }

  @Test
  void noSecondCommitAfterAFailedOne() throws IOException {
    failIn("commit");
    sink.drain();
    assertThatThrownBy(() -> sink.commit(ATTEMPT)).hasRootCauseMessage("staged");
    assertCommitRefused(1);
  }

  @Test
  void noCommitAfterAnAbortThatCutADrainShort() throws IOException {
    client =
        method -> {
          if (method.equals("drain")) {
            sink.close();
          }
        };
    sink.drain();
    assertCommitRefused(0);
  }

  @Test
  void noPushAfterAnAbort() {
    sink.close();
    assertThatThrownBy(sink::drain).hasRootCauseMessage("The attempt was aborted");
    assertThat(calls).doesNotContain("push", "merge");
  }

  private void assertCommitRefused(int earlierCommits) {
    assertThatThrownBy(() -> sink.commit(ATTEMPT)).isInstanceOf(IllegalStateException.class);
    assertThat(Collections.frequency(calls, "commit")).isEqualTo(earlierCommits);
  }

  private void failIn(String failing) {
    client =
        method -> {
          if (method.equals(failing)) {
            throw new IOException("staged");
          }
        };
  }

  private CelebornApi.Client scriptedClient() {
    return (CelebornApi.Client)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {CelebornApi.Client.class},
            (proxy, method, arguments) -> {
              calls.add(method.getName());
              client.run(method.getName());
              return null;
            });
  }
}
