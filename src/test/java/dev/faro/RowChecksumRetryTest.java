package dev.faro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.Lines;
import dev.faro.testing.Shuffles;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.ShuffleStatus;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From 4.1 on, Spark finds indeterminate maps by the checksums in their statuses. */
@Tag("every-line")
class RowChecksumRetryTest {
  private static final AtomicInteger DRIFT = new AtomicInteger();
  private static TestSpark spark;

  @BeforeAll
  static void start() {
    Lines.assumeAtLeast("4.1");
    spark =
        TestSpark.start(
            CelebornCluster.shared().sparkSettings(),
            Map.of(
                "spark.faro.fallback",
                "backend",
                "spark.faro.backend",
                "local",
                "spark.sql.adaptive.enabled",
                "false",
                "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch",
                "true"));
  }

  @AfterAll
  static void stop() {
    if (spark != null) {
      spark.close();
    }
  }

  @ParameterizedTest
  @CsvSource({"local, true", "celeborn, true", "local, false", "celeborn, false"})
  void sparkSeesExactlyTheMapWhoseRerunDiffers(String backend, boolean columnar)
      throws ReflectiveOperationException {
    DRIFT.set(0);
    SparkSession session =
        spark.session(Map.of("spark.faro.backend", backend, "spark.faro.enabled", "" + columnar));
    SparkSession.setActiveSession(session);
    UDF1<Long, Long> drifting = id -> id == 150 ? id + DRIFT.get() : id;
    session.udf().register("drifting", drifting, DataTypes.LongType);
    Dataset<Row> query =
        session.sql("SELECT /*+ REPARTITION(4, id) */ id, drifting(id) FROM range(0, 300, 1, 3)");
    RDD<?> rows = query.queryExecution().toRdd();
    assertThat(rows.count()).isEqualTo(300);
    ShuffleDependency<?, ?, ?> shuffle = Shuffles.below(rows).get(0);
    assertThat(FinalPlan.of(query.queryExecution().executedPlan()).carriedOn(backend))
        .isEqualTo(columnar ? 1 : 0);
    assertThat(Shuffles.opaqueBackends(rows)).isEqualTo(columnar ? List.of() : List.of(backend));
    assertThat(
            ShuffleDependency.class.getMethod("checksumMismatchFullRetryEnabled").invoke(shuffle))
        .isEqualTo(true);

    assertThat(mismatchesAfterRerun(rows, shuffle)).isEmpty();
    DRIFT.set(1);
    assertThat(mismatchesAfterRerun(rows, shuffle)).isEqualTo("1");
  }

  private static String mismatchesAfterRerun(RDD<?> rows, ShuffleDependency<?, ?, ?> shuffle)
      throws ReflectiveOperationException {
    MapOutputTrackerMaster tracker =
        (MapOutputTrackerMaster) spark.context().env().mapOutputTracker();
    tracker.unregisterAllMapAndMergeOutput(shuffle.shuffleId());
    assertThat(rows.count()).isEqualTo(300);
    ShuffleStatus status = tracker.shuffleStatuses().apply(shuffle.shuffleId());
    Object indexes = ShuffleStatus.class.getMethod("checksumMismatchIndices").invoke(status);
    return ((scala.collection.Set<?>) indexes).mkString(",");
  }
}
