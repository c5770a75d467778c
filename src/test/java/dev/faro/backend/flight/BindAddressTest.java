package dev.faro.backend.flight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.Query;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import org.apache.spark.scheduler.MapStatus;
import org.junit.jupiter.api.Test;

/** Tests which address the Arrow Flight server binds. */
class BindAddressTest {
  @Test
  void theServerListensWhereSparksDoes() throws IOException {
    Map<String, String> settings =
        Map.of("spark.driver.host", "127.0.0.2", "spark.driver.bindAddress", "127.0.0.1");
    try (TestSpark spark = TestSpark.start(settings)) {
      Query query = Query.shuffle(spark.session(Map.of("spark.faro.backend", "flight")), 100, 1, 2);
      query.assertExact("flight", 100);
      MapStatus output = query.statuses().get(0);

      assertThat(output.location().host()).isEqualTo("127.0.0.2");
      int port = FlightBackendTest.referenceOf(output).port();
      try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
        assertThat(socket.isConnected()).isTrue();
      }
    }
  }
}
