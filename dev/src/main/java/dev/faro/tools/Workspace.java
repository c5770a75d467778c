package dev.faro.tools;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Where the tools keep their files: under the checkout's ignored {@code .dev} directory. */
public final class Workspace {
  public static final Path ROOT = Path.of(System.getProperty("faro.root", "")).toAbsolutePath();
  public static final Path DEV = ROOT.resolve(".dev");

  private Workspace() {}

  public static Path log(String name) {
    return DEV.resolve("logs").resolve(name + ".log");
  }

  public static Path newScratchDirectory(String name) throws IOException {
    return Files.createTempDirectory(Files.createDirectories(DEV.resolve("tmp")), name + "-");
  }

  public static void deleteTree(Path directory) throws IOException {
    if (!Files.exists(directory)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    }
  }
}
