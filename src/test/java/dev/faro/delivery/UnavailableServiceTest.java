package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.Gauge;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornClient;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.celeborn.Fault;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.celeborn.StandInCluster;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.apache.spark.metrics.source.Source;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a query does when Celeborn cannot take its shuffle. */
@Timeout(180)
class UnavailableServiceTest {
  private static final int ROWS = 100;
  private static final String POLICY = "spark.celeborn.client.spark.shuffle.fallback.policy";

  @Test
  void noMaster() throws IOException {
    // Bound but not listening, so connections are refused and nobody else can take the port.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      assertUnreachable(closed.getLocalPort(), "");
    }
  }

  @Test
  void aSilentMaster() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      assertUnreachable(
          silent.getLocalPort(), "did not answer within 500 ms (spark.faro.backend.probeTimeout)");
    }
  }

  @ParameterizedTest
  @CsvSource({"NO_WORKERS, has no available worker", "OVER_QUOTA, refuses this user's quota"})
  @NeedsCelebornClasses
  void aRefusalIsRemembered(Fault fault, String reason) {
    try (StandInCluster cluster = StandInCluster.start(1);
        TestSpark spark =
            TestSpark.start(
                cluster.sparkSettings(),
                Map.of(
                    "spark.faro.backend.probeTimeout",
                    "60s",
                    "spark.faro.backend.recheckInterval",
                    "1h"))) {
      cluster.faults().injectOnce(fault);

      assertFallsBackOrFails(spark, cluster.endpoint() + " " + reason);

      assertThat(cluster.faults().timesInjected(fault)).isEqualTo(1);
      assertThat(cluster.storedShuffles(spark.serviceAppPrefix())).isEmpty();
    }
  }

  @Test
  @NeedsCelebornClasses
  void celebornIsUsedAgainOnceItIsBack() {
    try (StandInCluster cluster = StandInCluster.start(1);
        TestSpark spark =
            TestSpark.start(
                cluster.sparkSettings(),
                Map.of(
                    "spark.faro.backend.probeTimeout",
                    "60s",
                    "spark.faro.backend.recheckInterval",
                    "0s"))) {
      cluster.faults().injectAlways(Fault.NO_WORKERS);
      assertFallsBackOrFails(spark, cluster.endpoint());

      cluster.faults().clear(Fault.NO_WORKERS);

      Query.shuffle(spark.session(), ROWS, 2, 2).assertExact("celeborn", ROWS);
    }
  }

  @Test
  void aDeadMasterIsNoOutageWhileAnotherAnswers() throws IOException {
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      CelebornCluster cluster = CelebornCluster.shared();
      try (TestSpark spark =
          TestSpark.start(
              cluster.sparkSettings(),
              Map.of(
                  "spark.celeborn.master.endpoints",
                  "127.0.0.1:" + closed.getLocalPort() + "," + cluster.endpoint(),
                  // The client takes longer to give up on the first than the probe waits.
                  "spark.celeborn.rpc.io.retryWait",
                  "500ms",
                  "spark.faro.backend.probeTimeout",
                  "100ms"))) {
        Query.shuffle(spark.session(), ROWS, 2, 2).assertExact("celeborn", ROWS);
      }
    }
  }

  @Test
  @NeedsCelebornClasses
  void celebornsPolicyNeverFailsTheQuery() {
    try (StandInCluster cluster = StandInCluster.start(1);
        TestSpark spark =
            TestSpark.start(
                cluster.sparkSettings(), Map.of(POLICY, "never", "spark.faro.strict", "false"))) {
      cluster.faults().injectAlways(Fault.NO_WORKERS);

      assertThatThrownBy(Query.shuffle(spark.session(), ROWS, 2, 2).data()::collect)
          .hasStackTraceContaining("The celeborn backend is unavailable")
          .hasStackTraceContaining(POLICY + " is NEVER, which rules out local disk");
    }
  }

  @Test
  void celebornsPolicyAlwaysUsesLocalFiles() {
    CelebornCluster cluster = CelebornCluster.shared();
    try (TestSpark spark =
        TestSpark.start(
            cluster.sparkSettings(), Map.of(POLICY, "ALWAYS", "spark.faro.strict", "false"))) {
      Query query = Query.shuffle(spark.session(), ROWS, 2, 2);

      query.assertExact("local", ROWS);

      assertThat(query.plan().text()).contains("backend=local (" + POLICY + " is ALWAYS)");
      assertThat(cluster.storedShuffles(spark.serviceAppPrefix())).isEmpty();
    }
  }

  private static void assertUnreachable(int port, String reason) {
    String endpoint = "127.0.0.1:" + port;
    try (TestSpark spark =
        TestSpark.start(
            CelebornClient.sparkSettings(),
            Map.of(
                "spark.celeborn.master.endpoints",
                endpoint,
                "spark.faro.backend.probeTimeout",
                "500ms",
                // Saying goodbye to a master that is not there takes ten seconds.
                "spark.celeborn.client.application.unregister.enabled",
                "false"))) {
      assertFallsBackOrFails(spark, endpoint + " " + reason);
      Source metrics = spark.context().env().metricsSystem().getSourcesByName("faro").head();
      Gauge<?> fallbacks = metrics.metricRegistry().getGauges().get("fallbacks");
      Wait.until("both fallbacks to be counted", () -> fallbacks.getValue().equals(2L));
    }
  }

  private static void assertFallsBackOrFails(TestSpark spark, String outage) {
    for (String adaptive : List.of("true", "false")) {
      SparkSession session = spark.session(Map.of("spark.sql.adaptive.enabled", adaptive));
      assertThatThrownBy(Query.shuffle(session, ROWS, 2, 2).data()::collect)
          .hasStackTraceContaining("The celeborn backend is unavailable: " + outage)
          .hasStackTraceContaining("Set spark.faro.strict=false to use the local backend instead.");

      session.conf().set("spark.faro.strict", "false");
      Query query = Query.shuffle(session, ROWS, 2, 2);
      query.assertExact("local", ROWS);
      assertThat(query.plan().text()).contains("backend=local (celeborn at " + outage);
    }
  }
}
