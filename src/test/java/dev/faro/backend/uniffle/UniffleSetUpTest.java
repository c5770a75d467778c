package dev.faro.backend.uniffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.spi.BackendDriver;
import dev.faro.testing.LoggedWarnings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.uniffle.common.RemoteStorageInfo;
import org.apache.uniffle.common.ShuffleServerInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the parts of the {@code uniffle} backend that need no running servers. */
class UniffleSetUpTest {
  private final UniffleBackend backend = new UniffleBackend();
  private final SparkConf conf = new SparkConf(false).set(UniffleBackend.COORDINATORS, "a:1, b:2");

  @ParameterizedTest
  @CsvSource({
    "spark.rss.coordinator.quorum, '', HOST:PORT",
    "spark.rss.coordinator.quorum, coordinator, HOST:PORT",
    "spark.rss.storage.type, LOCALFILE, MEMORY_LOCALFILE",
    "spark.rss.client.type, pigeon, rss.client.type",
    "spark.rss.data.replica, 3, replica"
  })
  void aBadSettingIsRefusedWithItsRemedy(String key, String value, String remedy) {
    backend.checkSetup(conf);
    assertThatThrownBy(() -> backend.checkSetup(conf.set(key, value)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(remedy);
  }

  @Test
  void declinesUnderAuthenticationUnlessThatIsWaived() {
    assertThat(backend.objection(conf.set("spark.network.crypto.enabled", "true"))).isEmpty();
    assertThat(backend.objection(conf.set("spark.authenticate", "true")).orElseThrow())
        .startsWith("spark.authenticate is on");
    assertThat(backend.objection(conf.set("spark.faro.backend.allowUnauthenticated", "true")))
        .isEmpty();
  }

  @Test
  void aCoordinatorThatIsDownIsAnOutage() throws IOException {
    // Bound and not listening, so the port is this test's own and refuses connections.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      conf.set(UniffleBackend.COORDINATORS, "127.0.0.1:" + closed.getLocalPort());
      try (BackendDriver driver = backend.startDriver(conf)) {
        assertThat(driver.outage()).contains("cannot take a shuffle: no coordinator answers");
      }
    }
  }

  @Test
  @Timeout(120)
  void anAssignmentHasADeadlineAndIsTriedAgain() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        LoggedWarnings warnings = new LoggedWarnings()) {
      conf.set(UniffleBackend.COORDINATORS, "127.0.0.1:" + silent.getLocalPort())
          .set("spark.rss.storage.type", "MEMORY")
          .set("spark.rss.dynamicClientConf.enabled", "false")
          .set("spark.rss.heartbeat.timeout", "100")
          .set("spark.rss.access.timeout.ms", "100")
          .set("spark.rss.client.assignment.retry.interval", "1");
      try (BackendDriver driver = backend.startDriver(conf)) {
        assertThatThrownBy(() -> driver.register(0, 1, 1)).hasMessage("no coordinator answers");
      }
      assertThat(warnings.messages())
          .filteredOn(text -> text.contains("did not answer"))
          .hasSize(3);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.8.0", "0.11.0", "0.90.0", "of unknown version"})
  void anotherClientIsRefusedByName(String version) {
    assertThatThrownBy(() -> ClientVersion.requireSupported(version))
        .hasMessageContainingAll("Uniffle's client " + version, "0.9 or 0.10");
  }

  @Test
  void theClustersDefaultsYieldToTheApplicationExceptForStorage() {
    conf.set("spark.rss.storage.type", "MEMORY").set("spark.rss.client.retry.max", "3");
    UniffleSettings settings =
        UniffleSettings.of(conf)
            .withClusterDefaults(
                Map.of(
                    "rss.storage.type", "MEMORY_HDFS",
                    "rss.client.retry.max", "9",
                    "spark.rss.heartbeat.interval", "70"));
    assertThat(settings.storageType()).isEqualTo("MEMORY_HDFS");
    assertThat(settings.retries()).isEqualTo(3);
    assertThat(settings.heartbeatMillis()).isEqualTo(70);
  }

  @Test
  void aPlacementSurvivesItsTripToExecutors() {
    ShuffleServerInfo a = new ShuffleServerInfo("a-1", "a", 1, -1);
    ShuffleServerInfo b = new ShuffleServerInfo("b,2", "fd00::2", 2, 3);
    ServerAssignment placement =
        new ServerAssignment(
            "app",
            List.of(List.of(a, b), List.of(a, b), List.of(b, a), List.of(a, b)),
            new RemoteStorageInfo("hdfs://cluster/rss", Map.of("dfs.replication", "2")));
    assertThat(ServerAssignment.parse(placement.toProperties())).isEqualTo(placement);
  }
}
