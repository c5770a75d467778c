package dev.faro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.pipelined.Probe;
import dev.faro.testing.TestSpark;
import dev.faro.testing.realtime.Deduplication;
import dev.faro.testing.realtime.Events;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** In strict mode, too, the plan keeps Spark's exchange, and Faro carries its shuffle. */
@Tag("real-time")
class RealTimeModeTest {
  private static TestSpark spark;

  @BeforeAll
  static void start() {
    spark = TestSpark.start(Events.SETTINGS, Map.of("spark.master", "local[4]"));
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TASK", "COMMIT_LOG"})
  void deduplicationIsExact(Deduplication.Fault fault) throws Exception {
    assertThat(Deduplication.assertExact(spark.session(), fault, Probe::awaitIdle)).isZero();
    assertThat(Probe.awaitIdle().connections()).isZero();
  }
}
