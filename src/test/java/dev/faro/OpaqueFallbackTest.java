package dev.faro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.faro.config.ShuffleIoPlugin;
import dev.faro.testing.Shuffles;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.ui.Browser;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;

/** What {@code spark.faro.fallback=backend} tells Spark, refuses and shows. */
class OpaqueFallbackTest {
  private static final Map<String, String> OPAQUE = Map.of("spark.faro.fallback", "backend");

  @Test
  void withAServiceSparkIsToldThatExecutorsKeepNothing() {
    Map<String, String> celebornsPlugin =
        Map.of(ShuffleIoPlugin.KEY, "org.apache.spark.shuffle.celeborn.CelebornShuffleDataIO");
    try (TestSpark spark =
        TestSpark.start(CelebornCluster.shared().sparkSettings(), OPAQUE, celebornsPlugin)) {
      assertThat(isPromised(spark)).isTrue();
      assertThat(distinct(spark).count()).isEqualTo(3);
      assertThat(LocalFiles.all(spark)).isEmpty();

      assertThatThrownBy(Query.shuffle(Query.session(spark, "local"), 10, 1, 2).data()::collect)
          .hasStackTraceContaining("Spark was told at start-up that no shuffle is on an executor");
    }
  }

  @Test
  void aContextThatInheritsThePluginMakesNoFalsePromise() {
    try (TestSpark spark =
        TestSpark.start(
            OPAQUE,
            Map.of(
                ShuffleIoPlugin.KEY,
                RemoteShuffleIo.class.getName(),
                "spark.shuffle.push.enabled",
                "true"))) {
      assertThat(isPromised(spark)).isFalse();
      assertThat(spark.context().conf().get("spark.shuffle.push.enabled")).isEqualTo("false");
      assertThat(Shuffles.opaqueBackends(distinct(spark).rdd())).containsExactly("local");
    }
  }

  @Test
  void aServiceThatIsRuledOutIsAnErrorAndNotLocalDisk() {
    Map<String, String> always =
        Map.of("spark.celeborn.client.spark.shuffle.fallback.policy", "ALWAYS");
    try (TestSpark spark =
        TestSpark.start(CelebornCluster.shared().sparkSettings(), OPAQUE, always)) {
      assertThatThrownBy(distinct(spark)::count)
          .hasMessageContaining("spark.faro.fallback is backend, which rules out local disk");
    }
  }

  @Test
  void aBackendThatObjectsStopsStartUp() {
    SparkConf conf =
        new SparkConf(false)
            .setMaster("local")
            .set("spark.faro.fallback", "backend")
            .set("spark.shuffle.useOldFetchProtocol", "true");
    assertThatThrownBy(() -> new FaroShuffleManager(conf, true))
        .hasMessageContainingAll("useOldFetchProtocol", "spark.faro.fallback=sort");
  }

  @Test
  void theTabSaysWhichWayEachShuffleWent() throws Exception {
    Map<String, String> settings =
        Map.of(
            "spark.master",
            "local[2,2]",
            "spark.ui.enabled",
            "true",
            "spark.ui.port",
            "0",
            "spark.faro.strict",
            "false",
            "spark.io.encryption.enabled",
            "true",
            "spark.faro.fallback.blockFetchers",
            Fetcher.class.getName());
    try (TestSpark spark = TestSpark.start(OPAQUE, settings)) {
      SparkSession.setActiveSession(Query.session(spark, HookedBackend.LOCAL));
      AtomicBoolean first = new AtomicBoolean(true);
      Hooks.at(Point.DRAINING, call -> assertThat(first.getAndSet(false)).isFalse());
      Hooks.at(
          Point.OPENING_SOURCE,
          call -> {
            if (call.is(0, 0)) {
              throw call.lostInput();
            }
          });
      try {
        assertThat(distinct(spark).count()).isEqualTo(3);
      } finally {
        Hooks.clear();
      }
      Query.shuffle(spark.session(), 10, 1, 2).assertExact("local", 10);
      ShuffledRowRDD fetched = Fetcher.shuffle(Query.session(spark, "local"));
      assertThat(fetched.count()).isEqualTo(10);
      assertThat(Shuffles.opaqueBackends(fetched)).isEmpty();

      spark.context().listenerBus().waitUntilEmpty();
      String tab = "http://127.0.0.1:" + spark.context().ui().get().boundPort() + "/faro/";
      JsonNode report = Browser.json(tab + "json/");
      assertThat(report.at("/totals/opaque/shuffles").asInt()).isOne();
      assertThat(report.at("/totals/sealed").asInt()).isEqualTo(2);
      assertThat(report.at("/opaqueShuffles/0/traffic/rows").asInt())
          .as("two maps, twice")
          .isEqualTo(12);
      assertThat(report.at("/opaqueShuffles/0/faults").toString())
          .isEqualTo("{\"failedMapTasks\":1,\"fetchFailures\":1,\"stageReruns\":1}");
      Document page = Browser.hasChromium() ? Browser.render(tab, "opaque") : Browser.page(tab);
      assertThat(page.select("#faro-opaque").text())
          .contains("hooked-local, sealed", "OpaqueFallbackTest.java", "Serializer");
      assertThat(page.select("#faro-exchanges").text()).contains("local, sealed");
      assertThat(page.select("#faro-fallbacks").text()).contains("Fetcher fetches blocks itself");
    }
  }

  private static boolean isPromised(TestSpark spark) {
    return spark.context().shuffleDriverComponents().supportsReliableStorage();
  }

  private static JavaRDD<Integer> distinct(TestSpark spark) {
    return JavaSparkContext.fromSparkContext(spark.context())
        .parallelize(List.of(1, 2, 3, 1, 2, 3), 2)
        .distinct(1);
  }

  /** Stands in for Delta's optimized write, which runs an exchange of Spark's by itself. */
  private static final class Fetcher {
    static ShuffledRowRDD shuffle(SparkSession session) {
      SparkPlan planned = session.range(0, 10, 1, 2).repartition(2).queryExecution().sparkPlan();
      return (ShuffledRowRDD) (Object) planned.execute();
    }
  }
}
