package dev.faro.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.faro.shim.FaroBuild;
import dev.faro.testing.TestSpark;
import dev.faro.testing.ui.Browser;
import dev.faro.testing.ui.Showcase;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the UI tab and the metrics of a running application. */
@Tag("every-line")
class LiveTabTest {
  private static TestSpark spark;
  private static String ui;

  @BeforeAll
  static void run(@TempDir Path eventLogs) throws Exception {
    String sink = "spark.metrics.conf.*.sink.";
    spark =
        Showcase.run(
            eventLogs,
            Map.of(
                "spark.metrics.namespace",
                "app",
                sink + "jmx.class",
                "org.apache.spark.metrics.sink.JmxSink",
                sink + "prometheusServlet.class",
                "org.apache.spark.metrics.sink.PrometheusServlet",
                sink + "prometheusServlet.path",
                "/metrics/prometheus"));
    ui = "http://127.0.0.1:" + spark.context().ui().get().boundPort();
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @Test
  void thePageShowsEverything() throws Exception {
    Showcase.assertShownBy(Browser.page(ui + "/faro/"));
  }

  @Test
  void chromiumRunsNothingOfTheUsers() throws Exception {
    assumeTrue(Browser.hasChromium(), "needs FARO_CHROMIUM");
    Showcase.assertShownBy(Browser.render(ui + "/faro/", "live"));
  }

  @Test
  void thePageAndTheJsonNameTheBuild() throws Exception {
    FaroBuild build = FaroBuild.current();
    JsonNode named = Browser.json(ui + "/faro/json/").get("build");

    assertThat(named.get("version").asText()).isEqualTo(build.version());
    assertThat(named.get("commit").asText()).isEqualTo(build.commit());
    assertThat(Browser.page(ui + "/faro/").select("#faro-build").text()).contains(build.describe());
  }

  @Test
  void linksLeadSomewhere() throws Exception {
    Document page = Browser.page(ui + "/faro/");
    Element query = page.selectFirst("#faro-exchanges a");
    assertThat(Browser.page(query.absUrl("href")).text()).contains("FaroExchange");

    for (String order : new String[] {"largest", "skewed"}) {
      Document sorted = Browser.page(page.selectFirst("a:matches(^" + order + "$)").absUrl("href"));
      assertThat(sorted.selectFirst("#faro-exchanges tbody tr").text()).contains("Clicks by user");
    }
  }

  @Test
  void theJsonAgreesWithSparksOwnFigures() throws Exception {
    JsonNode report = Browser.json(ui + "/faro/json/");
    String application = ui + "/api/v1/applications/" + spark.context().applicationId();
    JsonNode firstStage = Browser.json(application + "/stages/0").get(0);
    JsonNode even = report.at("/exchanges/2");

    assertThat(report.get("formatVersion").asInt()).isOne();
    assertThat(even.at("/traffic/rows").asLong()).isEqualTo(Showcase.EVEN_ROWS);
    assertThat(even.at("/traffic/bytes")).isEqualTo(firstStage.get("shuffleWriteBytes"));
    // The null bits, three slots, and a short string padded to a word.
    assertThat(even.at("/traffic/bytesAsRows").asLong()).isEqualTo(40L * Showcase.EVEN_ROWS);
    assertThat(even.at("/traffic/frames").asLong()).isEqualTo(4 * 200);
    assertThat(report.at("/exchanges/0/traffic/rows").asLong()).as("written twice").isEqualTo(2000);
    assertThat(report.at("/exchanges/0/columns/0").asText()).isEqualTo(Showcase.HOSTILE_COLUMN);
  }

  @Test
  void theHeadlineCountsEveryShuffleOnce() throws Exception {
    JsonNode report = Browser.json(ui + "/faro/json/");
    long written = 0;
    for (JsonNode stage :
        Browser.json(ui + "/api/v1/applications/" + spark.context().applicationId() + "/stages")) {
      written += stage.get("shuffleWriteBytes").asLong();
    }
    long leftToSpark =
        Stream.of("/fallbacks/0", "/fallbacks/1", "/otherShuffles/0")
            .mapToLong(row -> report.at(row + "/bytes").asLong())
            .sum();

    assertThat(report.at("/totals/shuffleBytes").asLong())
        .isEqualTo(written)
        .isEqualTo(report.at("/totals/traffic/bytes").asLong() + leftToSpark);
  }

  @Test
  void prometheusAndJmxGetTheMetrics() throws Exception {
    JsonNode totals = Browser.json(ui + "/faro/json/").get("totals");
    long bytes = totals.at("/traffic/bytes").asLong();

    assertThat(Browser.text(ui + "/metrics/prometheus/"))
        .contains(
            "metrics_app_driver_faro_bytesWritten_Value{type=\"gauges\"} " + bytes + "\n",
            "metrics_app_driver_faro_fallbacks_Value{type=\"gauges\"} 3\n",
            "metrics_app_driver_faro_executor_bytesInFlight_Count");
    assertThat(jmx("framesWritten", "Value")).isEqualTo(totals.at("/traffic/frames").asLong());
    assertThat(jmx("fetchFailures", "Value")).isPositive();

    assertThat(jmx("executor.bytesWritten", "Count")).isEqualTo(bytes);
    assertThat(jmx("executor.fetchFailures", "Count")).isEqualTo(jmx("fetchFailures", "Value"));
  }

  private static long jmx(String name, String attribute) throws JMException {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    ObjectName pattern = new ObjectName("metrics:name=app.driver.faro." + name + ",*");
    return (Long) beans.getAttribute(beans.queryNames(pattern, null).iterator().next(), attribute);
  }
}
