package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.backend.storage.StandInFileSystem.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Timeout(30)
@ExtendWith(StandInFileSystem.Reset.class)
class LeaseTest {
  private ObjectStore store;
  private Lease lease;

  @BeforeEach
  void openStore(@TempDir Path folder) throws IOException {
    SparkConf conf = new SparkConf(false);
    StandInFileSystem.sparkSettings(folder).forEach(conf::set);
    store = new ObjectStore(conf);
    lease =
        new Lease(
            store,
            ObjectPaths.forNewApplication(store.root(), Duration.ofHours(1)),
            Duration.ofSeconds(1));
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  /** No later renewal could start, and the application would be swept. */
  @Test
  void aRenewalThatHangsEndsAtTheTimeout() {
    StandInFileSystem.hook =
        (request, path) -> {
          if (request == Request.WRITE) {
            new CountDownLatch(1).await();
          }
        };

    assertThatThrownBy(lease::requireFresh)
        .isInstanceOf(IOException.class)
        .hasMessageContaining("spark.faro.storage.timeout");
  }
}
