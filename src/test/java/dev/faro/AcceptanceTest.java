package dev.faro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Acceptance;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.TestSpark;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.celeborn.CelebornCluster;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every case gives Spark's rows, in strict mode, on each backend, with and without AQE. */
@Tag("every-line")
class AcceptanceTest {
  private static TestSpark spark;

  @BeforeAll
  static void start() {
    spark =
        TestSpark.start(
            CelebornCluster.shared().sparkSettings(),
            UniffleCluster.isInstalled() ? UniffleCluster.shared().sparkSettings() : Map.of(),
            StoragePaths.sparkSettings(),
            Acceptance.SETTINGS);
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  static Stream<Named<SqlCase>> cases() {
    return Acceptance.cases().map(sqlCase -> Named.of(sqlCase.name(), sqlCase));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesSparksRows(SqlCase sqlCase) {
    assertSparksRows(sqlCase, List.of(System.getProperty("faro.backends", "local").split(",")));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("cases")
  void givesSparksRowsOnTheOtherBackends(SqlCase sqlCase) {
    assertSparksRows(sqlCase, List.of("celeborn", "flight", "storage"));
  }

  @UniffleCluster.Needed
  @ParameterizedTest
  @MethodSource("cases")
  void givesSparksRowsOnUniffle(SqlCase sqlCase) {
    assertSparksRows(sqlCase, List.of("uniffle"));
  }

  private static void assertSparksRows(SqlCase sqlCase, List<String> backends) {
    int carried = 0;
    for (boolean adaptive : List.of(true, false)) {
      Acceptance.Result expected = Acceptance.run(sqlCase, spark.stockSession(), adaptive);
      for (String backend : Acceptance.backendsFor(sqlCase, adaptive, backends)) {
        SparkSession session = spark.session(Map.of("spark.faro.backend", backend));
        carried += Acceptance.run(sqlCase, session, adaptive).requireSameAs(expected, backend);
        assertThat(spark.executionMemoryUsed()).isZero();
      }
    }
    // Not per run: without AQE, Spark plans no exchange for a rebalance hint.
    assertThat(carried).isPositive();
  }
}
