package dev.faro.comet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Acceptance;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.TestSpark;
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

/** With Comet on, every case gives the rows of Spark alone. */
@Tag("comet")
class CometAcceptanceTest {
  private static final List<String> BACKENDS =
      List.of(System.getProperty("faro.backends", "local,celeborn,storage").split(","));

  private static TestSpark spark;

  @BeforeAll
  static void start() {
    spark =
        TestSpark.start(
            CelebornCluster.shared().sparkSettings(),
            StoragePaths.sparkSettings(),
            Acceptance.SETTINGS,
            WithComet.SETTINGS);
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
    int carried = 0;
    for (boolean adaptive : List.of(true, false)) {
      Acceptance.Result expected = Acceptance.run(sqlCase, WithComet.stockSession(spark), adaptive);
      for (String backend : Acceptance.backendsFor(sqlCase, adaptive, BACKENDS)) {
        SparkSession session = spark.session(Map.of("spark.faro.backend", backend));
        Acceptance.Result actual = Acceptance.run(sqlCase, session, adaptive);
        FinalPlan plan = actual.plan();
        assertThat(actual.rows()).as(plan.text()).isEqualTo(expected.rows());
        assertThat(plan.carriedOn(backend)).as(plan.text()).isEqualTo(plan.shuffles());
        carried += plan.shuffles();
      }
    }
    assertThat(carried).isPositive();
  }
}
