package dev.faro.backend.uniffle;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/**
 * Checks that the release of Uniffle's client on the class path is one that Faro supports, without
 * loading its classes.
 */
final class ClientVersion {
  private static final String DESCRIPTOR =
      "/META-INF/maven/org.apache.uniffle/rss-client/pom.properties";

  /** The version is read once, since the setup is checked for each exchange that is planned. */
  private static final String FOUND = read();

  private ClientVersion() {}

  /**
   * Fails early for an unsupported release, which would otherwise fail with a linkage error in the
   * middle of a task.
   */
  static void requireSupported() {
    requireSupported(FOUND);
  }

  static void requireSupported(String version) {
    if (!version.matches("0\\.(9|10)\\.\\d.*")) {
      throw new IllegalArgumentException(
          "Faro does not support Uniffle's client %s. Add the jar of rss-client-spark3-shaded 0.9 or 0.10, as it was released."
              .formatted(version));
    }
  }

  private static String read() {
    Properties descriptor = new Properties();
    try (InputStream in = ClientVersion.class.getResourceAsStream(DESCRIPTOR)) {
      if (in != null) {
        descriptor.load(in);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return descriptor.getProperty("version", "of unknown version");
  }
}
