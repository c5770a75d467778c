package dev.faro.backend.celeborn;

import dev.faro.config.Settings;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;

/** Resolves the entries of {@code spark.faro.celeborn.jars} to jar files on this machine. */
final class ClientJars {
  private ClientJars() {}

  static List<URL> locate(List<String> entries, SparkConf conf) {
    List<URL> jars = new ArrayList<>();
    for (String entry : entries) {
      Path found = find(entry, conf);
      try (Stream<Path> files = Files.isDirectory(found) ? jarsIn(found) : Stream.of(found)) {
        for (Path jar : files.toList()) {
          jars.add(jar.toUri().toURL());
        }
      } catch (IOException e) {
        throw new UncheckedIOException(
            "Cannot read %s, which %s lists".formatted(found, Settings.CELEBORN_JARS.key()), e);
      }
    }
    return jars;
  }

  private static Path find(String entry, SparkConf conf) {
    String name = new File(entry).getName();
    return Stream.concat(Stream.of(entry, name), shipped(name, conf))
        .map(Path::of)
        .filter(Files::exists)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "%s lists '%s', but there is no such file, and no %s in the working directory or among Spark's files. Put it at that path on every machine, or ship it with --files."
                        .formatted(Settings.CELEBORN_JARS.key(), entry, name)));
  }

  /**
   * Returns the places where a file from {@code --files} may be. They include the original, because
   * the driver checks its client before Spark has copied the files.
   */
  private static Stream<String> shipped(String name, SparkConf conf) {
    Stream<String> copy = SparkEnv.get() == null ? Stream.empty() : Stream.of(SparkFiles.get(name));
    Stream<String> originals =
        Stream.of(conf.get("spark.files", "").split(","))
            .map(file -> file.trim().replaceFirst("^(file|local):", ""))
            .filter(file -> new File(file).getName().equals(name));
    return Stream.concat(copy, originals);
  }

  @SuppressWarnings("StreamResourceLeak") // The caller closes it.
  private static Stream<Path> jarsIn(Path directory) throws IOException {
    return Files.list(directory).filter(file -> file.toString().endsWith(".jar")).sorted();
  }
}
