package dev.faro.sql.runtimefilter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Query;
import java.io.File;
import java.util.Map;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.faro.FaroJoinKeysExec;
import org.apache.spark.sql.faro.KeyPredicate;
import org.junit.jupiter.api.Test;
import scala.Option;

/** A map's keys take over 1 MiB, so the driver must fetch them from a block manager. */
class LargeKeyReportTest extends FaultSuite {
  private static final String JOIN =
      "SELECT count(*) FROM range(0, 2400000, 1, 2) JOIN (SELECT id * 4 id FROM range(0, 700000, 1, 2) WHERE id < 600000) USING (id) GROUP BY id % 2";

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        Map.of(
            "spark.sql.shuffle.partitions",
            "3",
            "spark.sql.autoBroadcastJoinThreshold",
            "-1",
            "spark.faro.joinFilter.minScanSize",
            "0"));
  }

  /** In local mode the report asks the driver a question, which an interrupted thread cannot. */
  @Test
  void aKilledTaskGivesTheMemoryOfItsKeysBack() {
    TaskContextImpl task = HandMadeTask.context();
    TaskContext$.MODULE$.setTaskContext(task);
    try {
      KeyPredicate keys =
          new KeyCollector(spark.context(), 100, false)
              .create(SQLMetrics.createMetric(spark.context(), "keys"));
      keys.test(7);
      assertThat(keys.isActive()).isTrue();
      task.markInterrupted("the test kills it");
      Thread.currentThread().interrupt();

      task.markTaskCompleted(Option.empty());

      assertThat(keys.isActive()).isFalse();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
      TaskContext$.MODULE$.unset();
    }
  }

  @Test
  void aFetchFailureInLocalModeFailsNeitherItsQueryNorALaterOne() {
    Dataset<Row> query = spark.session().sql(JOIN);
    assertThat(new Query(query).rowsVia("local")).containsExactly("(600000)");
    assertThat(PlanMetrics.sum(query, FaroJoinFilterExec.class, "rows")).isGreaterThan(1_700_000);
    long keys = PlanMetrics.sum(query, FaroJoinKeysExec.class, "rows");

    LocalFiles.all(spark).stream()
        .filter(file -> file.getName().endsWith(".data"))
        .forEach(File::delete);

    assertThat(Rows.sorted(query)).containsExactly("(600000)");
    assertThat(log.fetchFailures()).isNotEmpty();
    assertThat(PlanMetrics.sum(query, FaroJoinKeysExec.class, "rows")).isEqualTo(keys);
    assertThat(new Query(spark.session().sql(JOIN)).rowsVia("local")).containsExactly("(600000)");
  }
}
