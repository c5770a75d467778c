package dev.faro.tools.tpc;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.faro.testing.Directories;
import dev.faro.tools.LocalSpark;
import dev.faro.tools.Tool;
import dev.faro.tools.Workspace;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/**
 * Keeps TPC-DS tables as Parquet. A table is moved into place whole, so one that exists is done.
 */
final class TpcdsStore {
  // A value that does not fit its column must fail, not turn into a null.
  private static final Map<String, String> SETTINGS = Map.of("spark.sql.ansi.enabled", "true");

  private TpcdsStore() {}

  static String label(double scale) {
    return "sf" + BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString();
  }

  /** Generates the tables that are missing, and returns the directory that holds them all. */
  static Path ensure(Tool tool, double scale) throws IOException {
    Path directory = Files.createDirectories(Workspace.DEV.resolve("tpcds").resolve(label(scale)));
    try (FileChannel lockFile = FileChannel.open(directory.resolve(".lock"), CREATE, WRITE)) {
      lockFile.lock();
      List<String> missing =
          TpcdsTables.names().stream()
              .filter(name -> !Files.exists(directory.resolve(name)))
              .toList();
      if (!missing.isEmpty()) {
        tool.progress("Generating TPC-DS in " + directory);
        write(tool, scale, missing, directory);
      }
    }
    return directory;
  }

  private static void write(Tool tool, double scale, List<String> tables, Path directory)
      throws IOException {
    Path staging = directory.resolve(".staging");
    Directories.deleteTree(staging);
    try (SparkSession spark = LocalSpark.start(Files.createDirectory(staging), SETTINGS)) {
      for (String table : tables) {
        tool.progress("  " + table);
        TpcdsTables.generate(spark, table, scale, 2 * (int) Math.ceil(scale))
            .write()
            .parquet(staging.resolve(table).toString());
        Files.move(staging.resolve(table), directory.resolve(table), ATOMIC_MOVE);
      }
    }
    Directories.deleteTree(staging);
  }
}
