package dev.faro.tools.data;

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
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Keeps benchmark tables as Parquet. Each is moved into place whole, so one that exists is done.
 */
public final class TableStore {
  public static final String SMALL_FILES_TABLE = "orders_small_files";
  private static final int SMALL_FILE_COUNT = 400;

  /** Computes the table of a name. */
  public interface Generator {
    Dataset<Row> generate(SparkSession spark, String table);
  }

  private TableStore() {}

  /** The name of the directory for one scale factor. */
  public static String label(double scale) {
    return "sf" + BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString();
  }

  /** Generates the missing ones of TPC-H's and {@link GeneratedTables}' tables. */
  public static Path ensure(Tool tool, double scale, List<String> tables) throws IOException {
    return ensure(tool, "tpch", scale, tables, (spark, table) -> generate(spark, table, scale));
  }

  /** Generates the tables that are missing, and returns the directory that holds them all. */
  public static Path ensure(
      Tool tool, String family, double scale, List<String> tables, Generator generator)
      throws IOException {
    Path directory = Files.createDirectories(Workspace.DEV.resolve(family).resolve(label(scale)));
    try (FileChannel lockFile = FileChannel.open(directory.resolve(".lock"), CREATE, WRITE)) {
      if (lockFile.tryLock() == null) {
        tool.progress("Waiting for another run that is generating " + directory);
        lockFile.lock();
      }
      List<String> missing =
          tables.stream().filter(table -> !Files.exists(directory.resolve(table))).toList();
      if (!missing.isEmpty()) {
        tool.progress("Generating tables in " + directory);
        write(tool, generator, missing, directory);
      }
    }
    return directory;
  }

  private static void write(Tool tool, Generator generator, List<String> tables, Path directory)
      throws IOException {
    Path staging = directory.resolve(".staging");
    Directories.deleteTree(staging);
    Map<String, String> settings = Map.of("spark.sql.datetime.java8API.enabled", "true");
    try (SparkSession spark = LocalSpark.start(Files.createDirectory(staging), settings)) {
      for (String table : tables) {
        tool.progress("  " + table);
        generator.generate(spark, table).write().parquet(staging.resolve(table).toString());
        Files.move(staging.resolve(table), directory.resolve(table), ATOMIC_MOVE);
      }
    }
    Directories.deleteTree(staging);
  }

  private static Dataset<Row> generate(SparkSession spark, String table, double scale) {
    int parts = 2 * (int) Math.ceil(2 * scale);
    return GeneratedTables.generate(spark, table, scale, parts)
        .orElseGet(() -> generateTpch(spark, table, scale, parts));
  }

  private static Dataset<Row> generateTpch(
      SparkSession spark, String table, double scale, int parts) {
    return switch (table) {
      case SMALL_FILES_TABLE -> TpchTables.generate(spark, "orders", scale, SMALL_FILE_COUNT);
      case "nation", "region" -> TpchTables.generate(spark, table, scale, 1);
      default -> TpchTables.generate(spark, table, scale, parts);
    };
  }
}
