package dev.faro.tools.bench;

import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.tools.MavenJars;
import dev.faro.tools.Tool;
import dev.faro.tools.race.ContenderProcess;
import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A table format that a workload may name in a tag: its jars and its Spark settings. */
enum TableFormat {
  DELTA("io.delta.sql.DeltaSparkSessionExtension"),
  ICEBERG("org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");

  private final String extension;

  TableFormat(String extension) {
    this.extension = extension;
  }

  static Optional<TableFormat> of(SqlCase workload) {
    return Stream.of(values()).filter(each -> workload.tags().contains(each.label())).findFirst();
  }

  /** Says why a workload cannot run on a Spark line, if it cannot. */
  static Optional<String> obstacle(SqlCase workload, String sparkLine) {
    return of(workload)
        .filter(format -> format.libraries(sparkLine).isEmpty())
        .map(format -> "no %s jar is known for Spark %s".formatted(format.label(), sparkLine));
  }

  /** Fetches the jars that the workloads need, and returns the settings that load them. */
  static Map<String, String> install(Tool tool, List<SqlCase> workloads, String sparkLine)
      throws IOException {
    Map<String, String> settings = new HashMap<>();
    for (TableFormat format :
        workloads.stream().flatMap(each -> of(each).stream()).distinct().toList()) {
      settings.putAll(format.settings());
      settings.merge("spark.sql.extensions", format.extension, (a, b) -> a + "," + b);
      for (String library : format.libraries(sparkLine)) {
        settings.merge(
            ContenderProcess.EXTRA_CLASS_PATH,
            MavenJars.fetch(tool, library).toString(),
            (a, b) -> a + File.pathSeparator + b);
      }
    }
    return settings;
  }

  /** Maven coordinates, or none for a line that the format has no release for. */
  List<String> libraries(String sparkLine) {
    return switch (this) {
      case DELTA ->
          switch (sparkLine) {
            case "3.5" -> delta("2.12", "3.3.0");
            case "4.0" -> delta("2.13", "4.0.1");
            case "4.1" -> delta("4.1_2.13", "4.1.0");
            case "4.2" -> delta("4.2_2.13", "4.4.1");
            default -> List.of();
          };
      case ICEBERG ->
          switch (sparkLine) {
            case "3.5" -> iceberg("3.5_2.12", "1.9.2");
            case "4.0" -> iceberg("4.0_2.13", "1.11.0");
            case "4.1" -> iceberg("4.1_2.13", "1.11.0");
            default -> List.of();
          };
    };
  }

  private Map<String, String> settings() {
    return switch (this) {
      case DELTA ->
          Map.of(
              "spark.sql.catalog.spark_catalog",
              "org.apache.spark.sql.delta.catalog.DeltaCatalog",
              // The default of 50 is for the long log of a large table.
              "spark.databricks.delta.snapshotPartitions",
              "2");
      case ICEBERG ->
          Map.of(
              "spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog",
              "spark.sql.catalog.iceberg.type", "hadoop");
    };
  }

  private String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static List<String> delta(String suffix, String version) {
    return List.of(
        "io.delta:delta-spark_" + suffix + ":" + version, "io.delta:delta-storage:" + version);
  }

  private static List<String> iceberg(String suffix, String version) {
    return List.of("org.apache.iceberg:iceberg-spark-runtime-" + suffix + ":" + version);
  }
}
