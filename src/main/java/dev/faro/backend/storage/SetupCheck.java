package dev.faro.backend.storage;

import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.util.TimedCall;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.SparkConf;

/**
 * Checks that the {@code storage} backend's path works, by writing, reading and deleting a small
 * object. A failure becomes an error message with a remedy.
 */
final class SetupCheck {
  /** Without this timeout, a connector would retry an unresponsive address for far longer. */
  private static final Duration LIMIT = Duration.ofMinutes(1);

  private static final byte[] CONTENT = {1, 2, 3, 4};

  private SetupCheck() {}

  static void run(SparkConf conf, UserGroupInformation user) {
    String key = Settings.STORAGE_PATH.key();
    String path = Settings.STORAGE_PATH.from(conf);
    if (path.isEmpty()) {
      throw new IllegalArgumentException(
          "spark.faro.backend is storage, but %s is not set. Set it to a folder, such as s3a://bucket/shuffle, when the application starts."
              .formatted(key));
    } else if (path.matches("[^/]*//[^/@]*:.*@.*")) {
      throw new IllegalArgumentException(
          key
              + " holds a password, which would reach logs. Give credentials to the connector, through spark.hadoop.* settings.");
    } else if (!path.matches("(/|[a-zA-Z][\\w+.-]*:/).*")) {
      throw new IllegalArgumentException(
          "%s is '%s', which is not a whole path. Write a URI, such as s3a://bucket/shuffle."
              .formatted(key, path));
    }
    try (TimedCall<Boolean> trial =
        new TimedCall<>("faro-storage-check", () -> roundTrip(conf, user))) {
      if (!trial.await(LIMIT)) {
        throw new IllegalArgumentException(
            "%s is %s, but what is written there comes back changed. Use another store."
                .formatted(key, path));
      }
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new IllegalArgumentException(
          "%s is %s, but %s. The cause: %s"
              .formatted(
                  key, path, diagnose(cause), cause.toString().lines().findFirst().orElse("")),
          cause);
    } catch (TimeoutException e) {
      throw new IllegalArgumentException(
          "%s is %s, but its store did not answer within %d s. Check the connector's endpoint, and that the driver can reach it."
              .formatted(key, path, LIMIT.toSeconds()),
          e);
    } catch (InterruptedException e) {
      throw Scala.raise(e);
    }
  }

  private static boolean roundTrip(SparkConf conf, UserGroupInformation user) throws IOException {
    // S3's client mistakes a wrong secret for a wrong clock, and would retry for minutes.
    SparkConf fewRetries = conf.clone().set("spark.hadoop.fs.s3a.attempts.maximum", "3");
    try (ObjectStore store = ObjectStore.openAs(user, fewRetries)) {
      // It is named like a lease, so that it is cleaned up as an orphan if this process dies now.
      Path object =
          ObjectPaths.forNewApplication(store.root(), Settings.STORAGE_LEASE.from(conf)).lease();
      // List before any write, since some stores would create a mistyped bucket on a write.
      store.list(store.root());
      store.put(object, CONTENT);
      try {
        return store.read(store.status(object), 1, 2).equals(ByteBuffer.wrap(CONTENT, 1, 2));
      } finally {
        store.delete(object);
      }
    }
  }

  private static String diagnose(Throwable failure) {
    return PermanentError.of(failure)
        .map(PermanentError::problemAndRemedy)
        .orElse(
            "Faro cannot write, read and delete there. Check the path, and the connector's settings");
  }
}
