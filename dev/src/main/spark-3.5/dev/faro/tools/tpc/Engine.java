package dev.faro.tools.tpc;

import dev.faro.FaroShuffleManager;
import dev.faro.testing.Directories;
import dev.faro.tools.LocalSpark;
import dev.faro.tools.Workspace;
import dev.faro.tools.data.ParquetTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A Spark that knows the TPC tables. It starts with its first query, so a resumed run is quick. */
final class Engine implements AutoCloseable {
  private final Map<String, String> settings;
  private final Map<Benchmark, Path> data;
  private final Path scratch;
  // One each, because both benchmarks have a table called customer.
  private final Map<Benchmark, SparkSession> sessions = new EnumMap<>(Benchmark.class);
  private SparkSession spark;

  private Engine(Map<String, String> settings, Map<Benchmark, Path> data) throws IOException {
    this.settings = settings;
    this.data = data;
    scratch = Workspace.newScratchDirectory("tpc");
  }

  static Engine stock(Map<Benchmark, Path> data) throws IOException {
    return new Engine(Map.of("spark.shuffle.manager", "sort"), data);
  }

  static Engine faro(String backend, Map<String, String> backendSettings, Map<Benchmark, Path> data)
      throws IOException {
    Map<String, String> settings = new HashMap<>(backendSettings);
    settings.put("spark.shuffle.manager", FaroShuffleManager.class.getName());
    settings.put("spark.faro.strict", "true");
    settings.put("spark.faro.backend", backend);
    return new Engine(settings, data);
  }

  Dataset<Row> plan(Benchmark benchmark, String query) {
    SparkSession session = sessions.computeIfAbsent(benchmark, this::open);
    SparkSession.setActiveSession(session);
    return session.sql(query);
  }

  @Override
  public synchronized void close() throws IOException {
    if (spark != null) {
      spark.close();
    }
    Directories.deleteTree(scratch);
  }

  private synchronized SparkSession open(Benchmark benchmark) {
    if (spark == null) {
      spark = LocalSpark.start(scratch, settings);
    }
    SparkSession session = spark.newSession();
    for (String table : benchmark.tables()) {
      ParquetTables.register(session, table, data.get(benchmark).resolve(table).toString());
    }
    return session;
  }
}
