package dev.faro.sql.coalesce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Fields;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark's operators leave their buffers with the task, through listeners and memory consumers. */
@Tag("every-line")
class InputScopeTest extends FaultSuite {
  private static final int FILES = 40;

  @Override
  protected TestSpark start() {
    TestSpark started =
        TestSpark.start(
            Map.of(
                "spark.master", "local[1]",
                "spark.sql.files.openCostInBytes", "128m",
                "spark.faro.mergeMaps", "always"));
    started
        .session()
        .sql(
            "CREATE TABLE t USING parquet AS SELECT id, id %% 3 k FROM range(0, 400, 1, %d)"
                .formatted(FILES));
    return started;
  }

  /** A hash aggregate, one of objects, and one that sorts. */
  @ParameterizedTest
  @ValueSource(strings = {"sum(id)", "count_min_sketch(id, 0.1d, 0.9d, 1)", "max(string(id))"})
  void aMergedTaskKeepsNothingOfTheInputsThatItHasRead(String function) {
    List<Object> kept = new CopyOnWriteArrayList<>();
    Hooks.at(
        Point.DRAINING,
        call -> {
          kept.addAll((Collection<?>) Fields.read(call.task(), "onCompleteCallbacks"));
          kept.addAll((Collection<?>) Fields.read(call.task().taskMemoryManager(), "consumers"));
        });
    String sql = "SELECT k, hash(%s) FROM t GROUP BY k".formatted(function);
    Dataset<Row> query = session(HookedBackend.LOCAL).sql(sql);
    assertThat(new Query(query).rowsVia(HookedBackend.LOCAL))
        .isEqualTo(Rows.sorted(spark.stockSession().sql(sql)));
    assertThat(PlanMetrics.nodes(query, FaroMergeMapsExec.class))
        .singleElement()
        .asString()
        .contains(FILES + " inputs in 2 tasks");
    // What remains belongs to the task itself.
    assertThat(kept).hasSizeBetween(1, FILES / 2);
  }
}
