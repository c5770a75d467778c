package dev.faro.tools;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the tools keep their files: under the checkout's ignored {@code .dev} directory. */
public final class Workspace {
  public static final Path ROOT = Path.of(System.getProperty("faro.root", "")).toAbsolutePath();
  public static final Path DEV = ROOT.resolve(".dev");

  private Workspace() {}

  public static Path log(String name) {
    return DEV.resolve("logs").resolve(name + ".log");
  }

  /** A file that a person wrote, without the mark that some editors start it with. */
  public static String readText(Path file) throws IOException {
    return Files.readString(file).replaceFirst("^\\uFEFF", "");
  }

  public static Path newScratchDirectory(String name) throws IOException {
    return Files.createTempDirectory(Files.createDirectories(DEV.resolve("tmp")), name + "-");
  }
}
