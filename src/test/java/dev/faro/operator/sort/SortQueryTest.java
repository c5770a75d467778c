package dev.faro.operator.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Directories;
import dev.faro.testing.PlanMetrics;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Glutton;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.Query;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.faro.FaroSortExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.Option;
import scala.collection.Iterator;

/** Whole queries, in a task that may hold 12 MB and whose spills are encrypted. */
@Tag("operator")
class SortQueryTest extends FaultSuite {
  private static final String ROWS =
      "(SELECT id, if(id % 11 = 0, null, id * 7919 % 1000) AS key, string(id * 31 % 977) AS text FROM range(0, ?, 1, 2))";

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        Map.of(
            "spark.master",
            "local[1]",
            "spark.testing.memory",
            "20000000",
            "spark.testing.reservedMemory",
            "0",
            "spark.io.encryption.enabled",
            "true",
            "spark.sql.shuffle.partitions",
            "1",
            "spark.sql.autoBroadcastJoinThreshold",
            "-1"));
  }

  @Test
  void aSmallSortStaysInMemory() {
    Dataset<Row> query =
        assertInSparksOrder(
            spark.session(),
            "SELECT * FROM %s ORDER BY key DESC, text, id".formatted(rows(30_000)));

    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "sortedRows")).isEqualTo(30_000);
    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "spillSize")).isZero();
  }

  @Test
  void aSortThatIsRefusedMemoryMergesItsSpills() {
    Dataset<Row> query =
        assertInSparksOrder(
            spark.session(),
            "SELECT * FROM %s ORDER BY key NULLS LAST, id DESC".formatted(rows(700_000)));

    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "spillSize")).isGreaterThan(15_000_000);
    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "peakMemory")).isLessThan(14_000_000);
    assertThat(Directories.filesBelow(spark.directory().toFile()))
        .noneMatch(file -> file.getName().startsWith("temp_local"));
  }

  @ParameterizedTest
  @CsvSource({"numElementsForceSpillThreshold, 10000", "maxSizeInBytesForSpillThreshold, 500k"})
  void aSmallSortSpillsAtSparksThresholds(String threshold, String value) {
    SparkConf conf = SparkEnv.get().conf();
    conf.set("spark.shuffle.spill." + threshold, value);
    try {
      Dataset<Row> query =
          assertInSparksOrder(
              spark.session(), "SELECT * FROM %s ORDER BY key, id".formatted(rows(30_000)));
      assertThat(PlanMetrics.sum(query, FaroSortExec.class, "spillSize")).isPositive();
    } finally {
      conf.remove("spark.shuffle.spill." + threshold);
    }
  }

  @Test
  void aSortThatIsBeingReadGivesItsMemoryUp() {
    SparkSession session = spark.session();
    Glutton.registerSqueeze(session);
    Dataset<Row> query =
        session
            .sql("SELECT * FROM %s ORDER BY id".formatted(rows(100_000)))
            .selectExpr("squeeze(id)");

    assertThat(query.collectAsList().stream().mapToLong(row -> row.getLong(0)).toArray())
        .isEqualTo(LongStream.range(0, 100_000).toArray());
    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "spillSize")).isPositive();
  }

  @Test
  void aNestedPayloadIsSortedAndSpilledAsColumns() {
    Dataset<Row> query =
        assertInSparksOrder(
            spark.session(),
            "SELECT *, map(id, array(struct(key, text), null)) FROM %s ORDER BY text, id"
                .formatted(rows(150_000)));

    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "sortedRows")).isEqualTo(150_000);
    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "spillSize")).isPositive();
  }

  @Test
  void aJoinThatEndsEarlyFreesItsLongerSide() {
    Dataset<Row> query =
        spark
            .session()
            .sql("SELECT * FROM %s a JOIN range(5) b ON a.id = b.id".formatted(rows(100_000)));

    List<Long> heldAfterwards =
        query
            .javaRDD()
            .mapPartitions(
                rows -> {
                  rows.forEachRemaining(row -> {});
                  return List.of(
                          TaskContext.get().taskMemoryManager().getMemoryConsumptionForThisTask())
                      .iterator();
                })
            .collect();

    assertThat(heldAfterwards).containsExactly(0L);
  }

  /** Before Spark 4.1, the outer join makes the ended one pull the window's last row through. */
  @Test
  void aWindowStillReadsItsLastRowAfterAJoinHasReleasedItsSort() {
    Dataset<Row> query =
        assertInSparksOrder(
            spark.session(),
            """
            SELECT * FROM range(0, 300, 1, 2) c LEFT JOIN (
              SELECT a.id, price, total FROM (
                SELECT id, price, sum(price) OVER (PARTITION BY id) AS total
                FROM (SELECT id, cast(id AS DECIMAL(38, 2)) AS price FROM range(0, 300, 1, 2))) a
              JOIN range(0, 9, 1, 2) b ON a.id = b.id) USING (id)""");

    assertThat(PlanMetrics.nodes(query, FaroSortExec.class)).hasSize(3);
  }

  /** A task has opened the partition twice, so the release may be meant for the first read. */
  @Test
  void aSortThatIsReleasedInPlaceOfAnotherReadMovesToDiskAndLosesNoRow() {
    Dataset<Row> query =
        spark
            .session(Map.of("spark.sql.adaptive.enabled", "false"))
            .sql("SELECT * FROM %s DISTRIBUTE BY id SORT BY id".formatted(rows(30_000)));
    RDD<InternalRow> rdd = query.queryExecution().toRdd();
    assertThat(rdd.count()).isEqualTo(30_000);
    FaroSortExec sort = PlanMetrics.nodes(query, FaroSortExec.class).get(0);
    TaskContextImpl task = HandMadeTask.context();
    TaskContext$.MODULE$.setTaskContext(task);
    try {
      rdd.iterator(rdd.partitions()[0], task);
      Iterator<InternalRow> rows = rdd.iterator(rdd.partitions()[0], task);
      for (long id = 0; id < 30_000; id++) {
        InternalRow row = rows.next();
        sort.runner().release();
        if (id == 10_000) {
          rdd.iterator(rdd.partitions()[0], task);
        }
        assertThat(task.taskMemoryManager().getMemoryConsumptionForThisTask()).isZero();
        assertThat(row.getLong(0)).isEqualTo(id);
      }
      // The rows are written at the first release, and again as the next partition is opened.
      assertThat(task.taskMetrics().diskBytesSpilled()).isBetween(1L, 2L * 30_000 * 20);
      assertThat(rows.hasNext()).isFalse();
    } finally {
      task.markTaskCompleted(Option.empty());
      TaskContext$.MODULE$.unset();
    }
  }

  @Test
  void otherSortsAndTheSwitchLeaveSparksNode() {
    for (String query :
        List.of(
            "SELECT * FROM %s ORDER BY id, reverse(text)",
            "SELECT *, struct(array(id > 3)) FROM %s ORDER BY text, id",
            "SELECT *, map(id, tinyint(id %% 9)) FROM %s ORDER BY text, id",
            "SELECT id, array(text) FROM %s ORDER BY id",
            "SELECT id, array(text) AS texts FROM %s ORDER BY texts, id")) {
      assertThat(
              PlanMetrics.nodes(
                  assertInSparksOrder(spark.session(), query.formatted(rows(99))),
                  FaroSortExec.class))
          .isEmpty();
    }
    SparkSession off = spark.session(Map.of("spark.faro.columnSort.enabled", "false"));
    assertThat(
            PlanMetrics.nodes(
                assertInSparksOrder(off, "SELECT * FROM %s ORDER BY text, id".formatted(rows(99))),
                FaroSortExec.class))
        .isEmpty();
  }

  private Dataset<Row> assertInSparksOrder(SparkSession session, String sql) {
    Dataset<Row> query = session.sql(sql);
    assertThat(query.collectAsList().equals(spark.stockSession().sql(sql).collectAsList()))
        .as(sql)
        .isTrue();
    new Query(query).assertCarriedBy("local");
    return query;
  }

  private static String rows(int count) {
    return ROWS.replace("?", "" + count);
  }
}
