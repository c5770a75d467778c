package dev.faro.sql.runtimefilter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Query;
import java.io.File;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.faro.FaroJoinKeysExec;
import org.junit.jupiter.api.Test;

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
