package dev.faro.backend.celeborn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.celeborn.Fault;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.celeborn.StandInCluster;
import dev.faro.testing.faults.Wait;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class SelfTestTest {
  @Test
  void aSoundClientOfUnknownVersionPassesAndLeavesNothing() {
    CelebornCluster cluster = CelebornCluster.shared();
    try (CelebornDriver driver = driver(cluster, Optional.empty())) {
      assertThat(driver.register(0, 1, 1)).isNotEmpty();
      Wait.until("the test's data to go", () -> cluster.storedShuffles("faro-self-test").isEmpty());
    }
  }

  @Test
  @NeedsCelebornClasses
  void anUnprovenClientThatLosesABatchIsRefusedByNameUntilItPasses() {
    try (StandInCluster cluster = StandInCluster.start(1);
        CelebornDriver unproven = driver(cluster, Optional.of("0.7.9"));
        CelebornDriver proven = driver(cluster, Optional.of("0.5.4"))) {
      cluster.faults().injectAlways(Fault.MISSING_BATCH);
      assertThat(proven.register(0, 1, 1)).isNotEmpty();
      assertThatThrownBy(() -> unproven.register(0, 1, 1))
          .hasMessageContaining("Celeborn's client 0.7.9 (some.jar) failed Faro's self-test");

      cluster.faults().reset();
      assertThat(unproven.register(1, 1, 1)).isNotEmpty();
    }
  }

  private static CelebornDriver driver(CelebornCluster cluster, Optional<String> version) {
    SparkConf conf = new SparkConf(false).set("spark.app.id", "self-test");
    cluster.sparkSettings().forEach(conf::set);
    return new CelebornDriver(
        ClientLibrary.load(conf), new ClientBuild("some.jar", version, "2.12"), conf);
  }
}
