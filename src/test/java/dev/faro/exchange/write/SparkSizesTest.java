package dev.faro.exchange.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.Query;
import java.util.List;
import java.util.Map;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.storage.ShuffleBlockId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A map status tells AQE what Spark would have stored, and the fetcher no less than Faro did. */
class SparkSizesTest {
  private static final int PARTITIONS = 8;
  private static TestSpark spark;

  @BeforeAll
  static void start() {
    spark = TestSpark.start(Map.of("spark.sql.adaptive.enabled", "false"));
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          60000 | id | id % 1000, concat('order ', hash(id))
          60000 | if(id % 10 < 6, -1, id) | if(id % 10 < 6, repeat('x', 128), sha2(string(id), 512))
          60000 | if(id % 10 < 3, -1, id) | if(id % 10 < 3, sha2(string(id), 512), repeat('x', 128))
          60000 | id % 4 | array(repeat('x', 500), string(id), sha2(string(id), 256), NULL)[int(id % 4)]
          60000 | id | if(id < 40000, repeat('x', 128), sha2(string(id), 512))
          200   | id | array_join(transform(sequence(1, if(id % 2 = 0, 900, 2)), i -> md5(concat(id, '-', i))), '')
          8     | id | array_join(transform(sequence(1, 40000), i -> md5(concat(id, '-', i))), '')
          300   | id | id
          """)
  void eachPartitionIsAboutAsLargeAsSparks(int rows, String key, String payload) {
    String query = query(rows, key, payload);
    MapStatus sparks = write(query, Map.of("spark.faro.enabled", "false")).status();

    for (String buffer : List.of("64m", "1m")) {
      MapStatus faros = write(query, Map.of("spark.faro.write.bufferSize", buffer)).status();
      for (int partition = 0; partition < PARTITIONS; partition++) {
        long expected = sparks.getSizeForBlock(partition);
        assertThat(faros.getSizeForBlock(partition))
            .as("partition %d, with a buffer of %s", partition, buffer)
            .isBetween(expected * 2 / 3, expected * 3 / 2);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"spark.faro.compression.codec=none", "spark.faro.frame.maxSize=1k"})
  void noPartitionIsSmallerThanItsFrames(String setting) {
    String[] parts = setting.split("=", -1);
    Output output =
        write(query(20000, "id", "concat(id, repeat('x', 900))"), Map.of(parts[0], parts[1]));

    for (int partition = 0; partition < PARTITIONS; partition++) {
      ShuffleBlockId block =
          new ShuffleBlockId(output.shuffleId(), output.status().mapId(), partition);
      assertThat(spark.context().env().blockManager().getLocalBlockData(block).size())
          .isPositive()
          .isLessThanOrEqualTo(output.status().getSizeForBlock(partition));
    }
  }

  private record Output(int shuffleId, MapStatus status, Dataset<Row> keptFromCleaning) {}

  private static String query(int rows, String key, String payload) {
    return "SELECT /*+ REPARTITION(%d, k) */ %s AS k, %s FROM range(0, %d, 1, 1)"
        .formatted(PARTITIONS, key, payload, rows);
  }

  private static Output write(String sql, Map<String, String> settings) {
    Dataset<Row> query = spark.session(settings).sql(sql);
    query.queryExecution().toRdd().count();
    assertThat(new Query(query).plan().carriedOn("local"))
        .isEqualTo(settings.containsKey("spark.faro.enabled") ? 0 : 1);
    int shuffleId =
        FinalPlan.nodes(query.queryExecution().executedPlan()).stream()
            .filter(ShuffleExchangeExec.class::isInstance)
            .mapToInt(exchange -> ((ShuffleExchangeExec) exchange).shuffleDependency().shuffleId())
            .findAny()
            .orElseThrow();
    MapOutputTrackerMaster tracker =
        (MapOutputTrackerMaster) spark.context().env().mapOutputTracker();
    return new Output(
        shuffleId, tracker.shuffleStatuses().apply(shuffleId).mapStatuses()[0], query);
  }
}
