package dev.faro.tools.chaos;

import dev.faro.backend.celeborn.CelebornBackend;
import dev.faro.spi.BackendDriver;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.FrameSink;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.testing.faults.HandMadeTask;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.spark.SparkConf;

/** Another application of the same user, which takes up room in Celeborn until it is closed. */
final class Hog implements AutoCloseable {
  static final String APP_ID_PREFIX = "faro-hog-";
  private static final int MEGABYTE = 1 << 20;

  private final BackendDriver driver;
  private final BackendExecutor executor;

  Hog(SparkConf application) {
    SparkConf conf =
        application
            .clone()
            .set("spark.app.id", "hog")
            .set("spark.celeborn.client.push.replicate.enabled", "false");
    driver = new CelebornBackend().startDriver(conf);
    executor = new CelebornBackend().startExecutor(conf);
  }

  /** Each partition goes to a worker of its own. */
  void store(int partitions, int megabytesEach) throws IOException {
    Generation generation = new Generation(0, 0, 1, partitions, driver.register(0, 1, partitions));
    try (FrameSink sink =
        executor.openSink(
            generation, new MapAttempt(0, 0), 16 * MEGABYTE, HandMadeTask.context())) {
      for (int i = 0; i < partitions * megabytesEach; i++) {
        sink.write(i % partitions, ByteBuffer.allocate(MEGABYTE));
      }
      sink.drain();
    }
  }

  boolean isOverQuota() {
    return driver.outage().filter(reason -> reason.contains("quota")).isPresent();
  }

  @Override
  public void close() {
    executor.close();
    driver.close();
  }
}
