package dev.faro.cluster;

import static dev.faro.cluster.Driver.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Answer;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.cluster.ExecutorProcess;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finished shuffles, one of each kind, lose the executor that wrote them all. */
@Tag("slow")
class ExecutorLossIT {
  private static SubmittedApplication application;
  private static ExecutorProcess successor;
  private static Answer expected;

  @BeforeAll
  static void writeShufflesAndKillTheirExecutor() throws Exception {
    application = new SubmittedApplication(1, 2, Map.of());
    ExecutorProcess victim = application.call(driver -> driver.awaitExecutors(1)).get(0);
    expected = application.call(driver -> driver.run(STOCK, Queries.HASHED)).answer();
    for (String backend : SubmittedApplication.BACKENDS) {
      assertThat(application.call(driver -> driver.run(backend, Queries.HASHED)).mapExecutors())
          .containsOnly(victim.id());
    }
    successor = application.call(driver -> driver.replaceExecutor(victim));
    assertThat(successor.id()).isNotEqualTo(victim.id());
  }

  @AfterAll
  static void stop() throws Exception {
    application.close();
  }

  @Test
  void celebornOutputSurvives() {
    assertSurvives("celeborn");
  }

  @Test
  void storageOutputSurvives() {
    assertSurvives("storage");
  }

  @Test
  @UniffleCluster.Needed
  void uniffleOutputSurvives() {
    assertSurvives("uniffle");
  }

  private static void assertSurvives(String backend) {
    Reading reading = readAgain(backend);

    assertThat(reading.backends()).containsExactly(backend);
    assertThat(reading.mapExecutors()).isEmpty();
    assertThat(reading.remoteBlocks()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "flight"})
  void outputOnTheExecutorIsRecomputed(String backend) {
    Reading reading = readAgain(backend);

    assertThat(reading.backends()).containsExactly(backend);
    assertThat(reading.mapExecutors()).hasSize(Queries.MAPS).containsOnly(successor.id());
  }

  @Test
  void fallbackOutputIsRecomputed() {
    Reading reading = readAgain(STOCK);

    assertThat(reading.backends()).isEmpty();
    assertThat(reading.mapExecutors()).hasSize(Queries.MAPS).containsOnly(successor.id());
  }

  /** Spark must know of the loss beforehand, and not spend a stage attempt to find out. */
  private static Reading readAgain(String name) {
    Reading reading = application.call(driver -> driver.readAgain(name));
    assertThat(reading.answer()).isEqualTo(expected);
    assertThat(reading.failedTasks()).isZero();
    return reading;
  }
}
