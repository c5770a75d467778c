package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.backend.storage.StandInFileSystem.Request;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.Query;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
@ExtendWith(StandInFileSystem.Reset.class)
@Tag("slow")
class FinalDeleteTest {
  @TempDir Path folder;

  @Test
  void aStopWaitsForSlowDeletesWhileTheStoreAnswers() {
    // The driver asks once a second, so this is longer than it waits for a silent store.
    CountDownLatch answers = new CountDownLatch(12);
    try (TestSpark spark = TestSpark.start(StandInFileSystem.sparkSettings(folder))) {
      Query.shuffle(Query.session(spark, "storage"), 100, 2, 2).assertExact("storage", 100);
      StandInFileSystem.hook =
          (request, path) -> {
            if (request == Request.DELETE) {
              answers.await();
            } else if (request == Request.STATUS && path.getName().startsWith("lease-")) {
              answers.countDown();
            }
          };
    }
    assertThat(folder).isEmptyDirectory();
  }
}
