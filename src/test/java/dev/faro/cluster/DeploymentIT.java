package dev.faro.cluster;

import static dev.faro.cluster.Driver.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.FaroShuffleManager;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.Polling;
import dev.faro.testing.celeborn.CelebornCluster;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --jars} and one setting are enough, on executors in JVMs of their own. */
@Tag("deployment")
@Tag("slow")
class DeploymentIT {
  private static SubmittedApplication application;

  @BeforeAll
  static void submit() throws Exception {
    application =
        new SubmittedApplication(
            2, 1, Map.of("spark.sql.extensions", UserExtension.class.getName()));
    application.call(driver -> driver.awaitExecutors(2));
  }

  @AfterAll
  static void stop() throws Exception {
    application.close();
  }

  @Test
  void executorsStartWithSparkAlone() {
    List<String> classes =
        List.of(
            SparkContext.class.getName(),
            FaroShuffleManager.class.getName(),
            Driver.class.getName(),
            "org.apache.celeborn.client.ShuffleClient",
            "org.apache.uniffle.client.api.ShuffleWriteClient");

    List<String> found =
        application.call(
            driver ->
                List.copyOf(
                    JavaSparkContext.fromSparkContext(driver.context())
                        .parallelize(classes, 2)
                        .filter(DeploymentIT::isOnSystemClassPath)
                        .collect()));

    assertThat(found).containsExactly(SparkContext.class.getName());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          REPARTITION(5, k)          | false
          REPARTITION(5, k)          | true
          REPARTITION_BY_RANGE(5, k) | false
          REPARTITION_BY_RANGE(5, k) | true
          REPARTITION(5)             | false
          REPARTITION(5)             | true
          """)
  void exchangeGivesSparksRows(String hint, boolean nested) {
    String sql = Queries.select(hint, nested ? Queries.NESTED : Queries.FLAT);
    Reading stock = application.call(driver -> driver.run(STOCK, sql));
    assertThat(stock.backends()).isEmpty();
    assertThat(stock.answer().rows()).isEqualTo(Queries.ROWS);

    for (String backend : SubmittedApplication.BACKENDS) {
      Reading faro = application.call(driver -> driver.run(backend, sql));

      assertThat(faro.backends()).containsExactly(backend);
      assertThat(faro.answer()).as(backend).isEqualTo(stock.answer());
      assertThat(faro.mapExecutors()).as(backend).contains("0", "1");
      assertThat(faro.remoteBlocks()).as(backend).isPositive();
      assertThat(faro.failedTasks()).as(backend).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "celeborn"})
  void oneJobMixesFaroWithRddShufflesAndDeclinedExchanges(String backend) {
    Reading stock = application.call(driver -> driver.run(STOCK, threeShuffles(driver, STOCK)));
    Reading mixed = application.call(driver -> driver.run(backend, threeShuffles(driver, backend)));

    assertThat(mixed.backends()).containsExactly(backend);
    assertThat(mixed.mapExecutors()).hasSize(Queries.MAPS + 5 + 3);
    assertThat(mixed.answer()).isEqualTo(stock.answer());
    assertThat(mixed.failedTasks()).isZero();
  }

  @Test
  void usersOwnExtensionStaysActive() {
    String own = Queries.select("REPARTITION(5, id)", "id, users_own()");
    String literal = Queries.select("REPARTITION(5, id)", "id, " + UserExtension.VALUE);

    Reading faro = application.call(driver -> driver.run("local", own));

    assertThat(faro.backends()).containsExactly("local");
    assertThat(faro.answer())
        .isEqualTo(application.call(driver -> driver.run(STOCK, literal)).answer());
  }

  @Test
  void garbageShufflesLeaveNothingBehind() {
    CelebornCluster celeborn = CelebornCluster.shared();
    String appIdPrefix = "faro-" + application.call(driver -> driver.context().applicationId());
    List<String> earlierFiles = application.shuffleFiles();
    for (String backend : List.of("local", "celeborn", "flight")) {
      assertThat(application.call(driver -> driver.run(backend, Queries.HASHED)).backends())
          .containsExactly(backend);
    }
    assertThat(application.shuffleFiles()).anyMatch(name -> !earlierFiles.contains(name));
    assertThat(celeborn.storedBytes(appIdPrefix)).isPositive();

    Polling.await(
        "the executors' shuffle files to go",
        Driver.PATIENCE,
        () -> {
          application.call(driver -> driver.forget(STOCK, "local", "celeborn", "flight"));
          return application.shuffleFiles().isEmpty();
        });
    Polling.await(
        "Celeborn's data to go",
        Driver.PATIENCE,
        () -> {
          application.call(Driver::forget);
          return celeborn.storedShuffles(appIdPrefix).isEmpty();
        });
  }

  /** A declined exchange, an RDD shuffle and then the backend's. Without AQE they are one job. */
  private static Dataset<Row> threeShuffles(Driver driver, String backend) {
    Dataset<Row> declined = withoutAqe(driver.session(STOCK)).sql(Queries.HASHED);
    JavaRDD<Row> rows = declined.javaRDD().repartition(3);
    FinalPlan first = FinalPlan.of(declined.queryExecution().executedPlan());
    assertThat(first.shuffles()).isOne();
    assertThat(first.faroBackends()).isEmpty();
    Dataset<Row> input =
        withoutAqe(driver.session(backend)).createDataFrame(rows, declined.schema());
    return input.repartition(5, input.col("text")).selectExpr("*", "spark_partition_id()");
  }

  private static SparkSession withoutAqe(SparkSession session) {
    session.conf().set("spark.sql.adaptive.enabled", "false");
    return session;
  }

  private static boolean isOnSystemClassPath(String className) {
    return ClassLoader.getSystemResource(className.replace('.', '/') + ".class") != null;
  }
}
