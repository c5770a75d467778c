package dev.faro.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.FaroShuffleManager;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.StatsReportListener;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Notebooks make a new context from the settings of the one that they stop. */
@Tag("slow")
class RestartIT {
  private static final String LISTENERS = "spark.extraListeners";
  private static final String USERS_LISTENER = StatsReportListener.class.getName();

  @Test
  void theNewContextHasFaro() throws Exception {
    try (SubmittedApplication application =
        new SubmittedApplication(1, 1, Map.of(LISTENERS, USERS_LISTENER))) {
      Reading reading =
          application.call(
              driver -> {
                SparkConf settings = driver.context().getConf();
                assertThat(settings.get("spark.shuffle.manager"))
                    .isEqualTo(FaroShuffleManager.class.getName());
                assertThat(settings.get(LISTENERS)).isEqualTo(USERS_LISTENER);
                driver.context().stop();
                try (SparkSession next = SparkSession.builder().config(settings).getOrCreate()) {
                  return new Driver(next).run("local", Queries.HASHED);
                }
              });

      assertThat(reading.backends()).containsExactly("local");
      assertThat(reading.answer().rows()).isEqualTo(Queries.ROWS);
      assertThat(reading.failedTasks()).isZero();
    }
  }
}
