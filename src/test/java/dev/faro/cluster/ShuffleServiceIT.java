package dev.faro.cluster;

import static dev.faro.cluster.Driver.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.cluster.ExecutorProcess;
import java.util.List;
import java.util.Map;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ShuffleServiceIT {
  @Test
  void localOutputIsServedAfterItsExecutorDied() throws Exception {
    // Spark's service, without the launcher that would have it listen on every interface.
    TransportConf conf = new TransportConf("shuffle", MapConfigProvider.EMPTY);
    try (var transport = new TransportContext(conf, new ExternalBlockHandler(conf, null), true);
        TransportServer service = transport.createServer("127.0.0.1", 0, List.of());
        var application = new SubmittedApplication(1, 2, usingServiceAt(service.getPort()))) {
      ExecutorProcess victim = application.call(driver -> driver.awaitExecutors(1)).get(0);
      Reading stock = application.call(driver -> driver.run(STOCK, Queries.HASHED));
      Reading before = application.call(driver -> driver.run("local", Queries.HASHED));
      assertThat(before.mapExecutors()).containsOnly(victim.id());

      application.call(driver -> driver.replaceExecutor(victim));
      Reading after = application.call(driver -> driver.readAgain("local"));

      assertThat(after.backends()).containsExactly("local");
      assertThat(after.answer()).isEqualTo(stock.answer());
      assertThat(after.mapExecutors()).isEmpty();
      assertThat(after.remoteBlocks()).isPositive();
      assertThat(after.failedTasks()).isZero();
    }
  }

  private static Map<String, String> usingServiceAt(int port) {
    return Map.of(
        "spark.shuffle.service.enabled",
        "true",
        "spark.shuffle.service.port",
        Integer.toString(port));
  }
}
