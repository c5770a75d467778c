package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class StoreCallsTest {
  private final AtomicInteger tries = new AtomicInteger();

  @Test
  void aFailingRequestIsTriedUntilItSucceeds() {
    try (StoreCalls calls = new StoreCalls(Duration.ofMinutes(1))) {
      assertThat(
              calls
                  .read(
                      1, () -> tries.incrementAndGet() < 3 ? fail(new IOException("503")) : "bytes")
                  .join())
          .isEqualTo("bytes");
    }
  }

  @Test
  void aLossOrARefusalIsAnAnswer() {
    try (StoreCalls calls = new StoreCalls(Duration.ofMinutes(1))) {
      for (IOException answer :
          List.of(new java.io.FileNotFoundException(), new AccessDeniedException(""))) {
        assertThatThrownBy(calls.read(1, () -> fail(answer))::join).hasCause(answer);
      }
    }
  }

  @Test
  void throttlingThatNeverEndsIsNoLoss() {
    try (StoreCalls calls = new StoreCalls(Duration.ofMillis(100))) {
      Throwable failure =
          catchThrowable(calls.read(1, () -> fail(new IOException("503")))::join).getCause();

      assertThat(failure).hasMessageContainingAll("spark.faro.storage.timeout", "503");
      assertThat(DamagedObjectException.meansLoss(failure)).isFalse();
    }
  }

  @Test
  void aSlowReadIsOvertaken() {
    try (StoreCalls calls = new StoreCalls(Duration.ofMinutes(1))) {
      CompletableFuture<String> never = new CompletableFuture<>();
      assertThat(calls.read(1, () -> tries.incrementAndGet() == 1 ? never.get() : "second").join())
          .isEqualTo("second");
    }
  }

  private static String fail(IOException failure) throws IOException {
    throw failure;
  }
}
