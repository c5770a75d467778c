package dev.faro.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.runtime.FallbackPolicy;
import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.Query;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO;
import org.junit.jupiter.api.Test;

class ShuffleIoPluginTest {
  private static final String CELEBORNS = "org.apache.spark.shuffle.celeborn.CelebornShuffleDataIO";
  private static final int ROWS = 100;

  /** What Celeborn recommends for dynamic allocation. */
  private final SparkConf recommended =
      new SparkConf(false)
          .setMaster("yarn")
          .set(ShuffleIoPlugin.KEY, CELEBORNS)
          .set("spark.dynamicAllocation.enabled", "true")
          .set(ShuffleTracking.KEY, "false");

  /** Any plugin that Faro does not know. */
  public static final class Foreign extends LocalDiskShuffleDataIO {
    public Foreign(SparkConf conf) {
      super(conf);
    }
  }

  @Test
  void sparkIsNotToldThatOutputOnExecutorsOutlivesThem() {
    try (LoggedWarnings warnings = new LoggedWarnings();
        TestSpark spark = TestSpark.start(Map.of(ShuffleIoPlugin.KEY, CELEBORNS))) {
      Query.shuffle(spark.session(), ROWS, 2, 2).assertExact("local", ROWS);

      assertThat(spark.context().shuffleDriverComponents().supportsReliableStorage()).isFalse();
      assertThat(warnings.messages()).anyMatch(message -> message.startsWith(ShuffleIoPlugin.KEY));
    }
  }

  @Test
  void trackingTakesThePluginsPlace() {
    assertThat(new FallbackPolicy(recommended).removeUnsafeIoPlugin().orElseThrow())
        .contains(ShuffleTracking.KEY);
    assertThat(recommended.contains(ShuffleIoPlugin.KEY)).isFalse();
    assertThat(ShuffleTracking.isInForce(recommended)).isTrue();
  }

  @Test
  void thePluginStaysWhereEveryShuffleGoesToCeleborn() {
    recommended.set(Settings.FALLBACK.key(), "celeborn");

    assertThat(new FallbackPolicy(recommended).removeUnsafeIoPlugin()).isEmpty();
    assertThat(recommended.get(ShuffleIoPlugin.KEY)).isEqualTo(CELEBORNS);
    assertThat(ShuffleIoPlugin.objectionToExecutorsDisks(recommended)).isPresent();
  }

  @Test
  void anotherPluginKeepsFaroOffExecutorsDisksAndNotOutOfAService() {
    try (TestSpark spark =
        TestSpark.start(
            CelebornCluster.shared().sparkSettings(),
            Map.of(ShuffleIoPlugin.KEY, Foreign.class.getName()))) {
      assertThatThrownBy(
              () -> Query.shuffle(Query.session(spark, "local"), ROWS, 2, 2).data().collect())
          .hasMessageContaining(
              Foreign.class.getName() + ", which Faro's files on executors would bypass");
      Query.shuffle(spark.session(), ROWS, 2, 2).assertExact("celeborn", ROWS);
    }
  }
}
