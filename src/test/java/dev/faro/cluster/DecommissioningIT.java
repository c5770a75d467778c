package dev.faro.cluster;

import static dev.faro.cluster.Driver.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.cluster.ExecutorProcess;
import java.util.Map;
import org.apache.spark.ExecutorAllocationClient;
import org.apache.spark.scheduler.ExecutorDecommissionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import scala.Option;

@Tag("slow")
class DecommissioningIT {
  @Test
  void localOutputMigratesFromADecommissionedExecutor() throws Exception {
    Map<String, String> settings =
        Map.of(
            "spark.decommission.enabled", "true",
            "spark.storage.decommission.enabled", "true",
            "spark.storage.decommission.shuffleBlocks.enabled", "true",
            "spark.storage.decommission.replicationReattemptInterval", "500ms");
    try (var application = new SubmittedApplication(2, 1, settings)) {
      ExecutorProcess leaver = application.call(driver -> driver.awaitExecutors(2)).get(0);
      Reading stock = application.call(driver -> driver.run(STOCK, Queries.HASHED));
      Reading before = application.call(driver -> driver.run("local", Queries.HASHED));
      assertThat(before.mapExecutors()).contains(leaver.id());

      assertThat(application.<Boolean>call(driver -> decommission(driver, leaver))).isTrue();
      Reading after = application.call(driver -> driver.readAgain("local"));

      assertThat(after.backends()).containsExactly("local");
      assertThat(after.answer()).isEqualTo(stock.answer());
      assertThat(after.mapExecutors()).isEmpty();
      assertThat(after.failedTasks()).isZero();
    }
  }

  private static boolean decommission(Driver driver, ExecutorProcess executor) {
    boolean accepted =
        ((ExecutorAllocationClient) driver.context().schedulerBackend())
            .decommissionExecutor(
                executor.id(),
                new ExecutorDecommissionInfo("its machine is needed", Option.empty()),
                /* adjustTargetNumExecutors= */ true,
                /* triggeredByExecutor= */ false);
    driver.awaitExit(executor);
    return accepted;
  }
}
