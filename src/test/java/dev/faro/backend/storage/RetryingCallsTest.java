package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.faro.testing.LoggedWarnings;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class RetryingCallsTest {
  private final AtomicInteger tries = new AtomicInteger();

  @Test
  void aFailingRequestIsTriedUntilItSucceeds() {
    try (RetryingCalls calls = new RetryingCalls(Duration.ofMinutes(1))) {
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
    try (RetryingCalls calls = new RetryingCalls(Duration.ofMinutes(1))) {
      for (IOException answer :
          List.of(new java.io.FileNotFoundException(), new AccessDeniedException(""))) {
        assertThatThrownBy(calls.read(1, () -> fail(answer))::join).hasCause(answer);
      }
    }
  }

  @Test
  void throttlingThatNeverEndsIsNoLoss() {
    try (RetryingCalls calls = new RetryingCalls(Duration.ofMillis(100))) {
      Throwable failure =
          catchThrowable(calls.read(1, () -> fail(new IOException("503")))::join).getCause();

      assertThat(failure).hasMessageContainingAll("spark.faro.storage.timeout", "503");
      assertThat(DamagedObjectException.meansLoss(failure)).isFalse();
    }
  }

  @Test
  void aSlowReadIsOvertaken() {
    try (RetryingCalls calls = new RetryingCalls(Duration.ofMinutes(1))) {
      CompletableFuture<String> never = new CompletableFuture<>();
      assertThat(calls.read(1, () -> tries.incrementAndGet() == 1 ? never.get() : "second").join())
          .isEqualTo("second");
    }
  }

  @Test
  void retriesAreLoggedWithoutFloodingTheLog() {
    try (RetryingCalls calls = new RetryingCalls(Duration.ofMinutes(1));
        LoggedWarnings log = new LoggedWarnings()) {
      calls
          .runUnhedged(() -> tries.incrementAndGet() < 4 ? fail(new IOException("503")) : "")
          .join();

      assertThat(log.messages()).singleElement().asString().contains("trying again", "503");
    }
  }

  @Test
  void aStoreThatIsSlowForEveryReadGetsFewExtraRequests() {
    CompletableFuture<String> never = new CompletableFuture<>();
    try (RetryingCalls calls = new RetryingCalls(Duration.ofMillis(1500))) {
      List<CompletableFuture<String>> reads =
          Stream.generate(
                  () -> calls.read(1, () -> tries.incrementAndGet() > 0 ? never.get() : "unused"))
              .limit(32)
              .toList();

      assertThat(reads)
          .allSatisfy(read -> assertThatThrownBy(read::join).hasMessageContaining("no success"));
      assertThat(tries).hasValueLessThanOrEqualTo(32 + 8);
    }
  }

  @Test
  void aWriteThatMakesProgressMayOutlastTheTimeout() {
    CountDownLatch checks = new CountDownLatch(30);
    try (RetryingCalls calls = new RetryingCalls(Duration.ofMillis(100))) {
      CompletableFuture<String> write =
          calls.runUnhedged(
              () -> {
                checks.countDown();
                return tries.incrementAndGet();
              },
              () -> {
                checks.await();
                return "written";
              });

      assertThat(write.join()).isEqualTo("written");
    }
  }

  private static String fail(IOException failure) throws IOException {
    throw failure;
  }
}
