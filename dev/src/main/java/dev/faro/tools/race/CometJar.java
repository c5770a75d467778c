package dev.faro.tools.race;

import dev.faro.shim.SparkLine;
import dev.faro.testing.Directories;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import dev.faro.tools.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** Apache DataFusion Comet, which is fetched only when it is measured. */
public final class CometJar {
  public static final String SPARK_LINE = "4.1";
  private static final Path DIRECTORY = Workspace.DEV.resolve("comet");

  private CometJar() {}

  public static boolean fitsThisSpark() {
    return SparkLine.NAME.equals(SPARK_LINE);
  }

  static String classPath(Tool tool) throws IOException {
    if (!Files.exists(DIRECTORY)) {
      tool.progress("Fetching Comet");
      Path log = Workspace.log("comet-fetch");
      Process maven =
          new ProcessBuilder("mvn", "-B", "-ntp", "dependency:copy@comet")
              .directory(Workspace.ROOT.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      if (maven.onExit().join().exitValue() != 0) {
        Directories.deleteTree(DIRECTORY);
        throw ToolException.failed("Maven could not fetch Comet; see " + log);
      }
    }
    return Directories.children(DIRECTORY.toFile())
        .map(File::getPath)
        .collect(Collectors.joining(File.pathSeparator));
  }
}
