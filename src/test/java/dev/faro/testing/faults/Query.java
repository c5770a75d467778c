package dev.faro.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.functions;

/** A planned query. Running it again reads the shuffles that it has already written. */
public record Query(Dataset<Row> data) {
  /** Random text of 64 characters. It is not all hexadecimal, so frames hold it as it is. */
  public static final String TEXT = "overlay(sha2(string(id), 256), 'x', 1)";

  /** The value of {@link #TEXT} in the row with this id. */
  public static String textOf(String id) {
    return "x" + DigestUtils.sha256Hex(id).substring(1);
  }

  /** Ids with a text of 64 characters that does not compress, dealt out by hash. */
  public static Query shuffle(SparkSession session, int rows, int maps, int partitions) {
    return new Query(
        session
            .range(0, rows, 1, maps)
            .selectExpr("id", TEXT + " AS text")
            .repartition(partitions, functions.col("id")));
  }

  /** A session whose plans are fixed before they run, so that a test can prepare for them. */
  public static SparkSession session(TestSpark spark, String backend) {
    return spark.session(
        Map.of("spark.faro.backend", backend, "spark.sql.adaptive.enabled", "false"));
  }

  /** Runs the query, and checks that Faro carried every exchange on this backend. */
  public List<String> rowsVia(String backend) {
    List<String> rows = Rows.sorted(data);
    assertCarriedBy(backend);
    return rows;
  }

  /** Runs a {@link #shuffle}, and checks that each of its rows came once and intact. */
  public void assertExact(String backend, int rows) {
    List<Row> actual = data.collectAsList();
    assertCarriedBy(backend);
    assertThat(actual.size()).as("rows").isEqualTo(rows);
    assertThat(actual.stream().mapToLong(row -> row.getLong(0)).sorted().toArray())
        .isEqualTo(LongStream.range(0, rows).toArray());
    assertThat(actual)
        .allMatch(row -> row.getString(1).equals(textOf(Long.toString(row.getLong(0)))));
  }

  public void assertCarriedBy(String backend) {
    FinalPlan plan = plan();
    assertThat(plan.carriedOn(backend)).as(plan.text()).isPositive().isEqualTo(plan.shuffles());
  }

  public FinalPlan plan() {
    return FinalPlan.of(data.queryExecution().executedPlan());
  }

  /** The exchange nearest the result. */
  public FaroExchangeExec exchange() {
    return exchanges().get(0);
  }

  /** From the result down. */
  public List<FaroExchangeExec> exchanges() {
    return FinalPlan.nodes(data.queryExecution().executedPlan()).stream()
        .filter(FaroExchangeExec.class::isInstance)
        .map(FaroExchangeExec.class::cast)
        .toList();
  }

  public int shuffleId() {
    return dependency().shuffleId();
  }

  public ShuffleDependency<?, ?, ?> dependency() {
    return exchange().shuffleDependency();
  }

  /** The map outputs that Spark holds, in map order. */
  public List<MapStatus> statuses() {
    MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
    return tracker
        .shuffleStatuses()
        .apply(shuffleId())
        .withMapStatuses(all -> Arrays.stream(all).filter(Objects::nonNull).toList());
  }

  /** The Celeborn shuffle ids of those outputs. */
  public List<Integer> generations() {
    return statuses().stream()
        .map(status -> Integer.valueOf(status.location().executorId().replaceAll("\\D", "")))
        .distinct()
        .toList();
  }

  public int generation() {
    List<Integer> generations = generations();
    assertThat(generations).hasSize(1);
    return generations.get(0);
  }
}
