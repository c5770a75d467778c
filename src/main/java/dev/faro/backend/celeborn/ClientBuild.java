package dev.faro.backend.celeborn;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.CodeSource;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Describes the Celeborn client that Faro found: its jar, its version and the Scala version that it
 * needs. None of the client's code is run to find these out.
 *
 * @param version empty for a client that was repackaged into an application's own jar
 */
record ClientBuild(String location, Optional<String> version, String scala) {
  static final String SUPPORTED = "0.5, 0.6 or 0.7";

  /** These versions have passed Faro's backend tests against real servers. */
  private static final Set<String> TESTED_VERSIONS = Set.of("0.5.4", "0.6.0", "0.6.3", "0.7.0");

  private static final Pattern SUPPORTED_VERSION = Pattern.compile("0\\.[567](\\D.*)?");
  private static final Pattern VERSION_IN_JAR_NAME =
      Pattern.compile("(?<=celeborn-client[^/]{0,30}_2\\.1\\d-)\\d[^/]*(?=\\.jar$)");
  private static final String ONLY_IN_SCALA_212 = "scala/collection/generic/CanBuildFrom";

  static ClientBuild of(Class<?> client) {
    CodeSource source = client.getProtectionDomain().getCodeSource();
    String location =
        source == null || source.getLocation() == null
            ? "the class path"
            : source.getLocation().getPath();
    Package manifest = client.getPackage();
    Optional<String> version =
        Optional.ofNullable(manifest.getImplementationTitle())
            .filter(title -> title.matches("(?i)(apache )?celeborn.*"))
            .map(title -> manifest.getImplementationVersion())
            .or(
                () ->
                    VERSION_IN_JAR_NAME
                        .matcher(location)
                        .results()
                        .map(MatchResult::group)
                        .findFirst());
    return new ClientBuild(location, version, scalaNeededIn(client.getClassLoader()));
  }

  /** Returns the version of the Scala library that a loader's classes would link against. */
  static Optional<String> scalaIn(ClassLoader loader) {
    return has(loader, "scala/Option")
        ? Optional.of(has(loader, ONLY_IN_SCALA_212) ? "2.12" : "2.13")
        : Optional.empty();
  }

  /**
   * A client of unknown version is accepted here, and is checked later by its methods and a
   * self-test.
   */
  boolean mayBeSupported() {
    return version.map(known -> SUPPORTED_VERSION.matcher(known).matches()).orElse(true);
  }

  boolean needsSelfTest() {
    return version.filter(TESTED_VERSIONS::contains).isEmpty();
  }

  String name() {
    return "Celeborn's client " + version.orElse("of unknown version") + " (" + location + ")";
  }

  /**
   * Returns the Scala version that the client needs. It reads a class file as bytes, because the
   * class does not load under the wrong version.
   */
  private static String scalaNeededIn(ClassLoader loader) {
    try (InputStream conf =
        loader.getResourceAsStream("org/apache/celeborn/common/CelebornConf.class")) {
      boolean is213 =
          conf != null && !new String(conf.readAllBytes(), ISO_8859_1).contains(ONLY_IN_SCALA_212);
      return is213 ? "2.13" : "2.12";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean has(ClassLoader loader, String internalName) {
    try {
      Class.forName(internalName.replace('/', '.'), false, loader);
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }
}
