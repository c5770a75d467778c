package dev.faro.tools;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Jars that only a benchmark needs, and that are fetched when it first runs. */
public final class MavenJars {
  private MavenJars() {}

  /** Takes {@code group:artifact:version}, optionally followed by {@code :jar:classifier}. */
  public static Path fetch(Tool tool, String coordinates) throws IOException {
    String[] parts = coordinates.split(":", -1);
    String classifier = parts.length > 4 ? "-" + parts[4] : "";
    Path jar =
        Workspace.DEV.resolve("jars").resolve(parts[1] + "-" + parts[2] + classifier + ".jar");
    if (!Files.exists(jar)) {
      tool.progress("Fetching " + coordinates);
      Path log = Workspace.log("fetch");
      Process maven =
          new ProcessBuilder(
                  "mvn",
                  "-B",
                  "-ntp",
                  "dependency:copy",
                  "-Dartifact=" + coordinates,
                  "-DoutputDirectory=" + jar.getParent())
              .directory(Workspace.ROOT.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      if (maven.onExit().join().exitValue() != 0) {
        Files.deleteIfExists(jar);
        throw ToolException.failed("Maven could not fetch " + coordinates + "; see " + log);
      }
    }
    return jar;
  }
}
