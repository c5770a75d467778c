package dev.faro.tools.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.SqlCases;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.tools.SparkTestJar;
import dev.faro.tools.Tool;
import dev.faro.tools.data.GeneratedTables;
import dev.faro.tools.data.TableStore;
import dev.faro.tools.data.TpcdsTables;
import dev.faro.tools.data.TpchTables;
import dev.faro.tools.race.Contender;
import dev.faro.tools.race.Ranking;
import dev.faro.tools.tpc.Benchmark;
import dev.faro.tools.tpc.Query;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The groups of workloads that the benchmark knows. */
enum WorkloadSet {
  STANDARD,
  PIPELINE,
  MERGE,
  ADVERSE,
  TPCH,
  TPCH_SHUFFLED,
  TPCDS,
  TPCDS_SHUFFLED,
  SCALING,
  RDD;

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  List<SqlCase> workloads(Tool tool) throws IOException {
    return switch (this) {
      case STANDARD -> SqlCases.load("bench/workloads.sql");
      case PIPELINE, MERGE, ADVERSE, SCALING, RDD -> SqlCases.load("bench/" + label() + ".sql");
      case TPCH, TPCH_SHUFFLED ->
          IntStream.rangeClosed(1, 22).mapToObj(WorkloadSet::tpchQuery).toList();
      case TPCDS, TPCDS_SHUFFLED -> tpcdsQueries(tool);
    };
  }

  /** Generates the tables that are missing, and returns the directory that holds them all. */
  Path ensureTables(Tool tool, double scale) throws IOException {
    return switch (this) {
      case STANDARD ->
          TableStore.ensure(tool, scale, tpchTablesAnd(List.of(TableStore.SMALL_FILES_TABLE)));
      case MERGE -> TableStore.ensure(tool, scale, List.of("events", "corrections"));
      case PIPELINE -> TableStore.ensure(tool, scale, GeneratedTables.PIPELINE.names());
      case ADVERSE ->
          TableStore.ensure(tool, scale, tpchTablesAnd(GeneratedTables.ADVERSE.names()));
      case TPCH, TPCH_SHUFFLED, SCALING, RDD -> TableStore.ensure(tool, scale, TpchTables.NAMES);
      case TPCDS, TPCDS_SHUFFLED -> TpcdsTables.ensure(tool, scale);
    };
  }

  /** The contenders as this set needs them. */
  List<Contender> adapt(List<Contender> contenders) {
    if (this == TPCH_SHUFFLED || this == TPCDS_SHUFFLED) {
      return contenders.stream()
          .map(each -> each.with(Map.of("spark.sql.autoBroadcastJoinThreshold", "-1")))
          .toList();
    } else if (this != RDD) {
      return contenders;
    }
    return contenders.stream()
        .filter(each -> !each.isComet())
        .map(
            each ->
                each.with(Map.of("spark.serializer", "org.apache.spark.serializer.KryoSerializer")))
        .map(each -> each.isFaro() ? each.with(Map.of("spark.faro.fallback", "backend")) : each)
        .toList();
  }

  /** Elsewhere Faro may leave an exchange to Spark for its cost, and the result says so. */
  boolean mustBeCarried(SqlCase workload, FinalPlan plan) {
    if (this == TPCDS || this == TPCDS_SHUFFLED) {
      // Broadcast joins and empty stages leave some of these queries without an exchange.
      return plan.shuffles() > 0;
    }
    return this != ADVERSE && !workload.name().equals("scan");
  }

  private static List<String> tpchTablesAnd(List<String> more) {
    return Stream.concat(TpchTables.NAMES.stream(), more.stream()).toList();
  }

  private static List<SqlCase> tpcdsQueries(Tool tool) throws IOException {
    List<SqlCase> queries = new ArrayList<>();
    try (SparkTestJar jar = SparkTestJar.open(tool)) {
      for (Query query : Benchmark.DS.queries().toList()) {
        queries.add(SqlCase.of("q" + query.number(), Set.of(Ranking.TAG), query.text(jar)));
      }
    }
    return queries;
  }

  private static SqlCase tpchQuery(int number) {
    try (InputStream in = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      // The texts are in Trino's dialect.
      String script =
          new String(in.readAllBytes(), UTF_8)
              .replace("REPLACE VIEW", "REPLACE TEMP VIEW")
              .replaceAll("(?i)decimal '([\\d.]+)'", "$1");
      return SqlCase.of("q" + number, Set.of(), script);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
