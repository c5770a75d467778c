package dev.faro.pipelined;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.Shuffles;
import dev.faro.testing.TestSpark;
import dev.faro.testing.realtime.Events;
import dev.faro.testing.ui.Browser;
import dev.faro.testing.ui.Showcase;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.Product2;
import scala.Tuple2;

@Tag("real-time")
class PipelinedSetUpTest {
  private static final String SECRET = "top-secret";

  @ParameterizedTest
  @CsvSource({
    "spark.faro.pipelined.enabled, true, FaroPipelinedShuffleManager",
    "spark.faro.pipelined.enabled, false, StreamingShuffleManager",
    "spark.shuffle.manager.incremental, streaming, StreamingShuffleManager"
  })
  void isInstalledUnlessTheUserSaysOtherwise(String key, String value, String manager) {
    try (TestSpark spark = TestSpark.start(Map.of(key, value))) {
      assertThat(spark.context().env().pipelinedShuffleManager().getClass().getSimpleName())
          .isEqualTo(manager);
    }
  }

  @Test
  void theTabShowsItApartFromWhatIsStored() throws Exception {
    try (TestSpark spark =
        TestSpark.start(
            Map.of("spark.master", "local[4]", "spark.ui.enabled", "true", "spark.ui.port", "0"))) {
      JavaRDD<Product2<Integer, String>> records =
          Pipelines.produce(
              spark.context(),
              2,
              producer -> List.<Product2<Integer, String>>of(new Tuple2<>(0, "a")).iterator());
      assertThat(Pipelines.shuffle(records, 1).count()).isEqualTo(2);
      Showcase.settle(spark);
      String tab = "http://127.0.0.1:" + spark.context().ui().get().boundPort() + "/faro/";

      assertThat(Browser.json(tab + "json/").at("/totals/pipelined/traffic/rows").asInt())
          .isEqualTo(2);
      assertThat(Browser.json(tab + "json/").at("/totals/shuffleBytes").asInt()).isZero();
      assertThat(Browser.page(tab).select("#faro-pipelined tbody tr")).hasSize(1);
    }
  }

  @Test
  void sealsWhatSparkWouldEncrypt() {
    Map<String, String> encrypted =
        Map.of(
            "spark.master",
            "local[4]",
            "spark.authenticate",
            "true",
            "spark.network.crypto.enabled",
            "true",
            "spark.faro.compression.codec",
            "none");
    try (TestSpark spark = TestSpark.start(encrypted)) {
      JavaRDD<Product2<Integer, String>> secrets =
          Pipelines.produce(
              spark.context(),
              1,
              producer -> List.<Product2<Integer, String>>of(new Tuple2<>(0, SECRET)).iterator());
      JavaRDD<Product2<Integer, String>> shuffled = Pipelines.shuffle(secrets, 1);
      assertThat(shuffled.map(Product2::_2).collect()).containsExactly(SECRET);

      assertThat(framesOf((PipelinedHandle) Shuffles.below(shuffled.rdd()).get(0).shuffleHandle()))
          .isNotEmpty()
          .noneMatch(frame -> frame.contains(SECRET));
      Pipelines.assertLargeRecordsKeepTheirOrder(spark.context());
    }
  }

  @Test
  void sparkStillRefusesRangePartitioning() {
    try (TestSpark spark = TestSpark.start(Events.SETTINGS, Map.of("spark.master", "local[4]"))) {
      assertThatThrownBy(
              () ->
                  Events.read(spark.session(), 10, 10)
                      .repartitionByRange(2, functions.col("key"))
                      .writeStream()
                      .outputMode("update")
                      .format("console")
                      .trigger(Trigger.RealTime("1 second"))
                      .start()
                      .awaitTermination(60_000))
          .hasMessageContaining("STREAMING_REAL_TIME_MODE");
    }
  }

  /** What a producer would hand to the transport. */
  private static List<String> framesOf(PipelinedHandle shuffle) {
    List<String> frames = new CopyOnWriteArrayList<>();
    FrameBatcher.Output output =
        new FrameBatcher.Output() {
          @Override
          public void accept(int partition, ByteBuffer frame, int rows) {
            frames.add(ISO_8859_1.decode(frame).toString());
          }

          @Override
          public void fail(Throwable cause) {}
        };
    try (PipelinedExecutor executor = new PipelinedExecutor();
        FrameBatcher batcher = new FrameBatcher(shuffle, 0, 0, executor.timer, output)) {
      batcher.add(0, shuffle.layout.newPacker().apply(new Tuple2<>(0, SECRET)));
    }
    return frames;
  }
}
