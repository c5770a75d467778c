package dev.faro.ui;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.faro.metrics.FaroEvent;
import dev.faro.metrics.PartitionSizes;
import dev.faro.report.Report;
import dev.faro.report.ReportListener;
import dev.faro.shim.FaroBuild;
import dev.faro.spi.Requests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListenerEnvironmentUpdate;
import org.apache.spark.util.JsonProtocol;
import org.junit.jupiter.api.Test;

class ReportListenerTest {
  private final ReportListener listener =
      new ReportListener(new SparkConf(false).set("spark.faro.ui.retainedExchanges", "3"));

  @Test
  void historyIsBoundedAndTotalsAreNot() {
    for (int id = 0; id < 1000; id++) {
      listener.onOtherEvent(started(FaroEvent.FORMAT_VERSION, id));
      listener.onOtherEvent(
          new FaroEvent.FellBack(1, (long) id, "why", "case " + id, "do", true, null, null));
    }

    Report report = listener.report();

    assertThat(report.exchanges()).map(Report.Exchange::shuffleId).containsExactly(999, 998, 997);
    assertThat(report.fallbacks().get(0).latest()).hasSize(5);
    assertThat(report.totals().carried()).isEqualTo(1000);
    assertThat(report.totals().leftToSpark()).isEqualTo(1000);
  }

  @Test
  void anEventOfALaterFormatIsNotGuessedAt() {
    listener.onOtherEvent(started(FaroEvent.FORMAT_VERSION + 1, 0));

    assertThat(listener.report().exchanges()).isEmpty();
    assertThat(page()).contains("leaves out 1 event that a later Faro wrote");
  }

  @Test
  void anApplicationWithNoExchangeSaysSo() {
    assertThat(page()).contains("0 of 0", "Faro has carried no exchange").doesNotContain("NaN");
  }

  @Test
  void anExchangeOnAnotherBackendIsAFallbackAndStillCarried() {
    listener.onOtherEvent(
        new FaroEvent.FellBack(1, null, "Outage", "no answer", "Check", false, null, null));
    listener.onOtherEvent(started(1, 0));

    assertThat(page()).contains("1 of 1", "Outage", "Not all maps have finished");
  }

  /** The file holds events as version 1 wrote them, and never changes. */
  @Test
  void readsFormatVersion1() throws IOException {
    Files.readAllLines(Path.of("src/test/resources/events/version-1.jsonl"))
        .forEach(line -> listener.onOtherEvent(JsonProtocol.sparkEventFromJson(line)));

    Report report = listener.report();

    assertThat(report.exchanges())
        .containsExactly(
            new Report.Exchange(
                4,
                new Report.Query(2, ""),
                "local",
                false,
                "hashpartitioning(k#7L, 2)",
                List.of("k", "<script>"),
                3,
                2,
                new Report.Traffic(0, 0, 0, 0),
                new Report.Times(0, 0, 0, 0, 0),
                new Report.Faults(0, 0, 0),
                Requests.NONE,
                new PartitionSizes(List.of(2600L, 2700L), 2600, 2700, 1, 0),
                0,
                List.of()));
    assertThat(report.fallbacks())
        .containsExactly(
            new Report.Fallback(
                "Faro was turned off",
                "Remove spark.faro.enabled, or set it to true.",
                1,
                0,
                List.of(new Report.Example(null, "spark.faro.enabled is false"))));
  }

  @Test
  void aReplayNamesTheBuildInTheLogAndNotItsOwn() {
    listener.onEnvironmentUpdate(settingsOf("dev.faro.FaroShuffleManager"));

    assertThat(listener.report().build()).isEqualTo(new FaroBuild("7.0.0", "<b>abc-dirty"));
    assertThat(page()).contains("Faro 7.0.0 (commit &lt;b&gt;abc-dirty)");
  }

  @Test
  void aBuildThatWasCopiedToAnApplicationWithoutFaroIsIgnored() {
    listener.onEnvironmentUpdate(settingsOf("sort"));

    assertThat(listener.report().build()).isNull();
  }

  @Test
  void aLogOfAnEarlierReleaseSaysThatItsBuildIsNotKnown() {
    listener.onOtherEvent(started(1, 0));

    assertThat(page()).contains("Build: Not known").doesNotContain(FaroBuild.current().describe());
  }

  /** As a History Server of the first release cached it. */
  @Test
  void aStoredReportWithoutLaterFieldsIsShown() throws IOException {
    listener.onOtherEvent(started(1, 0));
    ObjectMapper json = new ObjectMapper();
    ObjectNode stored = json.valueToTree(listener.report());
    stored.remove(
        List.of("build", "opaqueShuffles", "pipelinedShuffles", "otherShuffles", "columns"));
    ((ObjectNode) stored.get("totals"))
        .remove(
            List.of(
                "sealed",
                "requests",
                "opaque",
                "pipelined",
                "shuffleBytes",
                "shuffleBytesWithoutFaro",
                "unestimatedBytes",
                "sparkExchangeBytes"));
    ((ObjectNode) stored.at("/exchanges/0"))
        .remove(List.of("sealed", "requests", "bytesWithoutFaro", "largestColumns"));

    assertThat(json.treeToValue(stored, Report.class)).isEqualTo(listener.report());
  }

  /** The keys are a stored format, and never change. */
  private static SparkListenerEnvironmentUpdate settingsOf(String manager) {
    return (SparkListenerEnvironmentUpdate)
        JsonProtocol.sparkEventFromJson(
            """
            {"Event": "SparkListenerEnvironmentUpdate", "JVM Information": {},
             "System Properties": {}, "Classpath Entries": {},
             "Spark Properties": {"spark.shuffle.manager": "%s",
               "spark.shuffle.faro.version": "7.0.0", "spark.shuffle.faro.commit": "<b>abc-dirty"}}
            """
                .formatted(manager));
  }

  private String page() {
    return ReportView.of(listener.report(), new Links(""), TableOrder.NEWEST).markup();
  }

  private static FaroEvent started(int version, int id) {
    return new FaroEvent.ExchangeStarted(
        version,
        id,
        null,
        "local",
        false,
        "SinglePartition",
        List.of("a"),
        1,
        1,
        id,
        Map.of(),
        List.of());
  }
}
