package dev.faro.tools.data;

import static dev.faro.tools.ToolException.badInput;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Treats each sub-directory and each {@code .parquet} file of a directory as a table. */
public final class ParquetTables {
  private ParquetTables() {}

  /** Paths by table name. */
  public static Map<String, String> find(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      throw badInput(directory + " is not a directory; point --data at the one with your tables");
    }
    // Spark's view names ignore case.
    Map<String, String> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    try (Stream<Path> entries = Files.list(directory)) {
      for (Path entry : entries.filter(ParquetTables::isTable).toList()) {
        String name = entry.getFileName().toString().replaceFirst("\\.parquet$", "");
        String other = tables.put(name, entry.toString());
        if (other != null) {
          throw badInput("%s and %s are both table '%s'; rename one".formatted(other, entry, name));
        }
      }
    }
    if (tables.isEmpty()) {
      throw badInput(
          directory + " has no sub-directory or .parquet file; point --data at your tables");
    }
    return tables;
  }

  public static void register(SparkSession spark, String name, String path) {
    spark
        .read()
        // Brackets and stars in the path are part of its name.
        .option("__globPaths__", "false")
        .parquet(path)
        .createOrReplaceTempView("`" + name.replace("`", "``") + "`");
  }

  private static boolean isTable(Path entry) {
    String name = entry.getFileName().toString();
    return !name.startsWith(".") && (Files.isDirectory(entry) || name.endsWith(".parquet"));
  }
}
