package dev.faro.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.pipelined.Pipelines;
import dev.faro.pipelined.Probe;
import dev.faro.testing.realtime.Deduplication;
import dev.faro.testing.realtime.Events;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pipelined shuffles between two executor JVMs, with {@code --jars} and the one setting. */
@Timeout(300)
@Tag("real-time")
class RealTimeModeIT {
  private static SubmittedApplication application;

  @BeforeAll
  static void submit() throws Exception {
    application = new SubmittedApplication(2, 2, Events.SETTINGS);
    application.call(driver -> driver.awaitExecutors(2));
  }

  @AfterAll
  static void stop() throws Exception {
    application.close();
  }

  @ParameterizedTest
  @EnumSource
  void deduplicationIsExact(Deduplication.Fault fault) {
    long remoteBytes =
        application.call(
            driver ->
                Deduplication.assertExact(
                    driver.session("local"), fault, () -> driver.awaitExecutors(2)));
    assertThat(remoteBytes).isPositive();
  }

  @Test
  void largeRecordsComeWholeAndInOrder() {
    application.call(
        driver -> {
          Pipelines.assertLargeRecordsKeepTheirOrder(driver.context());
          return true;
        });
  }

  @Test
  void executorsHoldNoMoreAfterManyShuffles() {
    int shuffles = Integer.getInteger("faro.pipelined.shuffles", 100);
    List<Probe.Holdings> early = application.call(driver -> holdingsAfter(10, driver));
    List<Probe.Holdings> late = application.call(driver -> holdingsAfter(shuffles, driver));
    assertThat(late).isEqualTo(early).containsOnly(new Probe.Holdings(0, 1, 0, 0));
  }

  private static List<Probe.Holdings> holdingsAfter(int shuffles, Driver driver) {
    Pipelines.runSmall(driver.context(), shuffles);
    return List.copyOf(
        JavaSparkContext.fromSparkContext(driver.context())
            .parallelize(List.of(0, 1, 2, 3), 4)
            .map(unused -> Probe.awaitIdle())
            .collect());
  }
}
