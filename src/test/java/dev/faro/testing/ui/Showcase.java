package dev.faro.testing.ui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Query;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;

/** An application with one of everything that the tab shows, and what its page must then say. */
public final class Showcase {
  public static final int EVEN_ROWS = 200_000;
  public static final int SKEWED_ROWS = 300_000;
  public static final String HOSTILE_QUERY = "<img src=x onerror=\"document.title='run'\"> & co";
  public static final String HOSTILE_COLUMN = "<script>";

  private Showcase() {}

  public static TestSpark run(Path eventLogs, Map<String, String> more) throws Exception {
    TestSpark spark =
        TestSpark.start(
            Map.of(
                "spark.master", "local[2,2]",
                "spark.faro.strict", "false",
                "spark.ui.enabled", "true",
                "spark.ui.port", "0",
                "spark.eventLog.enabled", "true",
                "spark.eventLog.dir", eventLogs.toUri().toString(),
                "spark.sql.redaction.string.regex", "hunter\\d"),
            more);
    SparkSession session = spark.session();
    spark.context().setJobDescription("Orders by customer");
    consume(
        session
            .range(0, EVEN_ROWS, 1, 4)
            .selectExpr("id % 9973 AS customer", "id % 7 AS status", "'open' AS hunter2")
            .repartition(200, functions.col("customer")));

    spark.context().setJobDescription("Clicks by user");
    consume(
        session
            .range(0, SKEWED_ROWS, 1, 4)
            .selectExpr("if(id % 5 = 0, 7, id) AS user", "md5(string(id)) AS page")
            .repartition(40, functions.col("user")));

    spark.context().setJobDescription(HOSTILE_QUERY);
    runWithFaults(spark);

    spark.context().setJobDescription("Feature table");
    String[] wide = IntStream.range(0, 520).mapToObj(i -> "id + " + i).toArray(String[]::new);
    consume(session.range(10).selectExpr(wide).repartition(3));
    spark.context().setJobDescription("Word count");
    assertThat(session.range(0, 30_000, 1, 2).javaRDD().repartition(2).count()).isEqualTo(30_000);

    SparkSession explained = spark.stockSession();
    explained.conf().set("spark.sql.adaptive.enabled", false);
    explained.sql("EXPLAIN SELECT DISTINCT id % 3 FROM range(9)").collectAsList();

    spark.context().setJobDescription("Audit");
    Dataset<Row> twoExchanges =
        spark
            .stockSession()
            .sql("SELECT id % 5 AS k, count(*) FROM range(100) GROUP BY k ORDER BY 2");
    assertThat(twoExchanges.collectAsList()).hasSize(5);
    settle(spark);
    return spark;
  }

  /** Twice, since one of Faro's listeners posts events of its own. */
  public static void settle(TestSpark spark) throws TimeoutException {
    spark.context().listenerBus().waitUntilEmpty(60_000);
    spark.context().listenerBus().waitUntilEmpty(60_000);
  }

  public static void assertShownBy(Document page) {
    assertThat(page.title()).endsWith("Faro");
    assertThat(page.select(".navbar .active").text()).isEqualTo("Faro");
    assertThat(page.select("#faro script, #faro img")).isEmpty();
    assertThat(page.select("#faro-bytes").text())
        .containsPattern("MiB shuffled about \\d\\.\\d× smaller")
        .contains("(estimate)");
    assertThat(page.select("#faro-carried").text()).startsWith("3 of 6 exchanges");
    assertThat(page.select("#faro-fallbacks tbody tr").eachText())
        .satisfiesExactly(
            row ->
                assertThat(row)
                    .contains(
                        "of all 1 Not a SQL exchange",
                        "spark.faro.fallback=backend",
                        "repartition at Showcase"),
            row -> assertThat(row).contains("raise spark.faro.cost.maxColumns", "its 520 columns"),
            row ->
                assertThat(row).contains("of all 2 Faro was turned off Remove spark.faro.enabled"));
    assertThat(page.select("#faro-columns span").eachText())
        .startsWith("page")
        .contains(HOSTILE_COLUMN);
    assertThat(page.select("#faro-exchanges tbody tr"))
        .satisfiesExactly(
            row ->
                assertThat(row.text())
                    .contains(HOSTILE_QUERY, "hashpartitioning(" + HOSTILE_COLUMN, "1 rerun")
                    .containsPattern("\\d failed map task.*\\d fetch failure"),
            row -> {
              assertThat(row.text()).contains("Clicks by user", "300,000", "Skewed: partition");
              assertThat(bars(row, "skewed")).isOne();
              assertThat(bars(row, "even")).isEqualTo(39);
            },
            row -> {
              assertThat(row.text())
                  .contains("Orders by customer", "local", "200,000", "encode", "(redacted)")
                  .doesNotContain("Skewed", "hunter2");
              assertThat(bars(row, "even")).isEqualTo(100);
            });
  }

  /** One map fails once, and then the maps' files are lost. */
  private static void runWithFaults(TestSpark spark) {
    Query query =
        new Query(
            Query.session(spark, "local")
                .range(0, 1000, 1, 2)
                .toDF(HOSTILE_COLUMN)
                .filter((FilterFunction<Row>) Showcase::failFirstTask)
                .repartition(2, functions.col(HOSTILE_COLUMN)));
    assertThat(query.rowsVia("local")).hasSize(1000);
    assertThat(LocalFiles.of(spark, query.shuffleId())).isNotEmpty().allMatch(File::delete);
    assertThat(query.rowsVia("local")).hasSize(1000);
  }

  private static boolean failFirstTask(Row unused) {
    TaskContext task = TaskContext.get();
    if (task.partitionId() == 0 && task.attemptNumber() == 0) {
      throw new IllegalStateException("A planned failure");
    }
    return true;
  }

  private static long bars(Element row, String kind) {
    return row.select("path.faro-" + kind).attr("d").chars().filter(c -> c == 'M').count();
  }

  private static void consume(Dataset<Row> query) {
    query.write().format("noop").mode("overwrite").save();
  }
}
