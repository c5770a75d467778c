package dev.faro.delivery.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Directories;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.SchedulerLog;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Tuple2;
import scala.concurrent.Await;
import scala.concurrent.duration.Duration;

/** A cluster manager is told the hosts that tasks prefer, and the nodes that are excluded. */
@Tag("every-line")
class PlaceholderHostsTest {
  @TempDir Path folder;

  @Test
  void noReducerPrefersAMadeUpHost() {
    try (TestSpark spark =
        TestSpark.start(StoragePaths.inFolder(folder), Map.of("spark.faro.fallback", "backend"))) {
      JavaPairRDD<Integer, Integer> sums =
          JavaSparkContext.fromSparkContext(spark.context())
              .parallelizePairs(List.of(new Tuple2<>(1, 1), new Tuple2<>(1, 2)), 2)
              .reduceByKey(Integer::sum, 1);

      assertThat(sums.collectAsMap()).isEqualTo(Map.of(1, 3));
      assertThat(objects()).hasSize(2);
      assertThat(spark.context().getPreferredLocs(sums.rdd(), 0).mkString()).isEmpty();
    }
  }

  @Test
  void aFetchFailureExcludesNoMadeUpNode() throws Exception {
    Map<String, String> exclusion =
        Map.of(
            "spark.excludeOnFailure.enabled", "true",
            "spark.excludeOnFailure.application.fetchFailure.enabled", "true");
    try (TestSpark spark = TestSpark.start(StoragePaths.inFolder(folder), exclusion);
        SchedulerLog log = new SchedulerLog(spark.context())) {
      // Only now, since there is no service for the block manager to use.
      spark.context().conf().set("spark.shuffle.service.enabled", "true");
      Query query = Query.shuffle(Query.session(spark, "storage"), 100, 2, 2);
      Await.result(query.exchange().mapOutputStatisticsFuture(), Duration.Inf());
      assertThat(objects().get(0).delete()).isTrue();

      query.assertExact("storage", 100);

      assertThat(log.fetchFailures()).isNotEmpty();
      assertThat(((TaskSchedulerImpl) spark.context().taskScheduler()).excludedNodes().mkString())
          .isEmpty();
    }
  }

  private List<File> objects() {
    return Directories.filesBelow(folder.toFile())
        .filter(file -> file.getName().startsWith("map-"))
        .toList();
  }
}
