package dev.faro.cluster;

import static dev.faro.cluster.Driver.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Answer;
import dev.faro.testing.Directories;
import dev.faro.testing.Polling;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class DynamicAllocationIT {
  private static final int IDLE_SECONDS = 2;
  private static final int ROWS = 1000;

  @Test
  void onlyLocalOutputKeepsAnExecutor() throws Exception {
    File meetingPlace = Directories.createTemporary("meeting-").toAbsolutePath().toFile();
    Map<String, String> settings =
        Map.of(
            "spark.dynamicAllocation.enabled", "true",
            "spark.dynamicAllocation.shuffleTracking.enabled", "true",
            "spark.executor.cores", "1",
            "spark.dynamicAllocation.executorIdleTimeout", IDLE_SECONDS + "s");
    String oneMap = "SELECT /*+ REPARTITION(5, id) */ id FROM range(0, %d, 1, 1)".formatted(ROWS);
    try (var application = new SubmittedApplication(2, 1, settings)) {
      Reading local = application.call(driver -> driver.run("local", oneMap));
      Reading remote =
          application.call(driver -> driver.run("celeborn", onBothExecutors(driver, meetingPlace)));
      assertThat(local.backends()).containsExactly("local");
      assertThat(remote.backends()).containsExactly("celeborn");
      String keeper = local.mapExecutors().get(0);
      assertThat(remote.mapExecutors()).hasSize(2).doesNotHaveDuplicates().contains(keeper);

      Polling.await(
          "the executor with only remote output to go",
          Driver.PATIENCE,
          () -> application.call(Driver::executorIds).size() < 2);
      // Being kept is no event. By the end of this an executor that was free to go has gone.
      Thread.sleep(2000L * IDLE_SECONDS);
      assertThat(application.call(Driver::executorIds)).containsExactly(keeper);
      // The same rows with no exchange, since Spark's own shuffle would keep an executor too.
      Answer expected =
          application.call(driver -> Answer.of(driver.session(STOCK).range(ROWS).toDF()));
      assertReadWithoutRerun(application, "local", expected);

      Polling.await(
          "the last executor to go with its local shuffle",
          Driver.PATIENCE,
          () -> {
            application.call(driver -> driver.forget("local"));
            return application.call(Driver::executorIds).isEmpty();
          });
      assertReadWithoutRerun(application, "celeborn", expected);
    }
  }

  private static void assertReadWithoutRerun(
      SubmittedApplication application, String name, Answer expected) {
    Reading reading = application.call(driver -> driver.readAgain(name));
    assertThat(reading.answer()).isEqualTo(expected);
    assertThat(reading.mapExecutors()).isEmpty();
    assertThat(reading.failedTasks()).isZero();
  }

  /** Two map tasks that wait for each other, so that each takes a one-core executor. */
  private static Dataset<Row> onBothExecutors(Driver driver, File meetingPlace) {
    SparkSession session = driver.session("celeborn");
    session.udf().register("meet", (Long id) -> meet(meetingPlace, id), DataTypes.LongType);
    return session.sql(
        "SELECT /*+ REPARTITION(5) */ meet(id) FROM range(0, %d, 1, 2)".formatted(ROWS));
  }

  private static long meet(File place, long id) throws IOException {
    if (id % (ROWS / 2) == 0) {
      Files.writeString(Path.of(place.getPath(), Long.toString(id)), "");
      Polling.await(
          "the other map", Driver.PATIENCE, () -> Directories.children(place).count() == 2);
    }
    return id;
  }
}
