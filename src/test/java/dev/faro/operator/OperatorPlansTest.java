package dev.faro.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.exchange.read.ExchangeRdd;
import dev.faro.shim.Scala;
import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ExplainMode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroAggregateExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroOperatorExec;
import org.apache.spark.sql.faro.FaroSortExec;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.storage.TestBlockId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;
import scala.collection.Iterator;

/** Operators in whole plans, in an application with off-heap memory on and a small on-heap pool. */
@Tag("operator")
class OperatorPlansTest extends FaultSuite {
  private static final String ANSI = "spark.sql.ansi.enabled";

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        Map.of(
            "spark.master", "local[1]",
            "spark.testing.memory", "20000000",
            "spark.testing.reservedMemory", "0",
            "spark.memory.offHeap.enabled", "true",
            "spark.memory.offHeap.size", "256m",
            "spark.sql.shuffle.partitions", "1"));
  }

  /** Spark's optimizer would drop the lower sort. */
  @Test
  void aSpilledSortWithANestedPayloadFeedsASortWithNoRowsBetweenThem() {
    Dataset<Row> query =
        assertInSparksOrder(
            """
            SELECT * FROM (
              SELECT id, id * 7919 % 100003 AS k, map(string(id), array(named_struct('a', id), null)) AS payload
              FROM range(0, 100000, 1, 2) DISTRIBUTE BY id % 2 SORT BY k DESC, id)
            SORT BY id DESC, k""",
            Map.of(
                "spark.sql.optimizer.excludedRules",
                "org.apache.spark.sql.catalyst.optimizer.EliminateSorts",
                "spark.sql.adaptive.enabled",
                "false"));

    List<FaroSortExec> sorts = PlanMetrics.nodes(query, FaroSortExec.class);
    assertThat(sorts).hasSize(2);
    assertThat(sorts.get(0).child()).isSameAs(sorts.get(1));
    assertThat(sorts.get(1).longMetric("spillSize").value()).isPositive();
    assertThat(elementsInReduceTask(query))
        .containsExactly(InternalRow.class, TableStream.class, TableStream.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void aSpilledAggregateFeedsASortWithNoRowsBetweenThem(String wholeStage) {
    Dataset<Row> query =
        assertInSparksOrder(
            """
            SELECT count(*) AS n, string(id % 200000) AS k, max(id), min(id / 2) AS least, string(id % 200000) AS again
            FROM range(0, 300000, 1, 2) GROUP BY k SORT BY n, least DESC""",
            Map.of(
                "spark.sql.adaptive.enabled", "false", "spark.sql.codegen.wholeStage", wholeStage));

    assertThat(PlanMetrics.sum(query, FaroAggregateExec.class, "spillSize")).isPositive();
    assertThat(PlanMetrics.sum(query, FaroAggregateExec.class, "numOutputRows")).isEqualTo(200_000);
    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "sortedRows")).isEqualTo(200_000);
    assertThat(elementsInReduceTask(query)).startsWith(InternalRow.class);
    assertThat(elementsInReduceTask(query).stream().skip(1)).containsOnly(TableStream.class);
  }

  @Test
  void aSortOfComputedResultsStaysWithSparkAndSaysWhy() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT id % 7 AS k, avg(id) FROM range(0, 99, 1, 2) GROUP BY k SORT BY k", Map.of());

    assertThat(PlanMetrics.nodes(query, FaroAggregateExec.class)).hasSize(1);
    assertThat(PlanMetrics.nodes(query, FaroSortExec.class)).isEmpty();
    assertThat(query.queryExecution().explainString(ExplainMode.fromString("formatted")))
        .contains("FaroSort because the sort reads rows that Spark computes");
  }

  @ParameterizedTest
  @CsvSource({"8000000, 0", "8400000, 1"})
  void aRowOfOverEightMebibytesLeavesTheOperatorsToSpark(int length, int largeRows) {
    Dataset<Row> query =
        assertInSparksOrder(
            """
            SELECT repeat('x', if(id = 2, %d, id)) AS k, count(*) AS n
            FROM range(0, 4, 1, 2) GROUP BY k SORT BY k"""
                .formatted(length),
            Map.of());

    assertThat(PlanMetrics.sum(query, FaroExchangeExec.class, "largeRows")).isEqualTo(largeRows);
    assertThat(PlanMetrics.nodes(query, FaroAggregateExec.class)).hasSize(1 - largeRows);
    assertThat(PlanMetrics.nodes(query, FaroSortExec.class)).hasSize(1 - largeRows);
  }

  /** Each map adds a term to every group. The second and third terms alone would overflow. */
  @Test
  void aSpillMakesNoSumOverflow() {
    Dataset<Row> query =
        spark
            .session(
                Map.of(
                    ANSI,
                    "true",
                    "spark.faro.columnAggregate.maxGroups",
                    "1",
                    "spark.faro.read.batchRows",
                    "1"))
            .sql(
                """
                SELECT DISTINCT total FROM (
                  SELECT id % 40000, sum(if(id < 40000, -6, 6) * 1000000000000000000) AS total
                  FROM range(0, 120000, 1, 3) GROUP BY 1)""");

    assertThat(Rows.sorted(query)).containsExactly("(6000000000000000000)");
    assertThat(PlanMetrics.sum(query, FaroAggregateExec.class, "spillSize")).isPositive();
    new Query(query).assertCarriedBy("local");
  }

  /** Without Faro, nothing but the cache would use the heap's pool. */
  @Test
  void withOffHeapMemoryNoCachedBlockIsEvicted() {
    String sql = "SELECT id FROM range(0, 200000, 1, 2) DISTRIBUTE BY id SORT BY id DESC";
    assertThat(PlanMetrics.sum(assertInSparksOrder(sql, Map.of()), FaroSortExec.class, "spillSize"))
        .isZero();
    BlockManager blocks = SparkEnv.get().blockManager();
    List<BlockId> cached =
        IntStream.range(0, 9).<BlockId>mapToObj(i -> new TestBlockId("cached" + i)).toList();
    for (BlockId id : cached) {
      blocks.putSingle(
          id, new byte[1 << 20], StorageLevel.MEMORY_ONLY(), false, Scala.tag(byte[].class));
    }
    try {
      Dataset<Row> query = assertInSparksOrder(sql, Map.of());

      assertThat(PlanMetrics.sum(query, FaroSortExec.class, "spillSize")).isPositive();
      assertThat(cached).allMatch(blocks.memoryStore()::contains);
    } finally {
      cached.forEach(id -> blocks.removeBlock(id, false));
    }
  }

  /**
   * A thread that feeds Python may outlive its task, and may be filling a cache or a checkpoint.
   */
  @ParameterizedTest
  @ValueSource(strings = {"DISTRIBUTE BY id SORT BY id", "GROUP BY id"})
  void theEndOfItsTaskIsNotTheEndOfAnOperatorsRows(String clause) {
    Dataset<Row> query =
        spark
            .session(Map.of("spark.sql.adaptive.enabled", "false"))
            .sql("SELECT id FROM (SELECT id div 2 id FROM range(0, 20000, 1, 2)) " + clause);
    RDD<InternalRow> rdd = query.queryExecution().toRdd();
    assertThat(rdd.count()).isGreaterThanOrEqualTo(10_000);
    assertThat(PlanMetrics.nodes(query, SparkPlan.class))
        .hasAtLeastOneElementOfType(FaroOperatorExec.class);
    TaskContextImpl task = HandMadeTask.context();
    TaskContext$.MODULE$.setTaskContext(task);
    try {
      Iterator<InternalRow> rows = rdd.iterator(rdd.partitions()[0], task);
      assertThat(rows.hasNext()).isTrue();
      task.markTaskCompleted(Option.empty());

      assertThatThrownBy(rows::size).hasMessage("The task ended before its output had been read");
    } finally {
      TaskContext$.MODULE$.unset();
    }
  }

  private Dataset<Row> assertInSparksOrder(String sql, Map<String, String> settings) {
    SparkSession stock = spark.stockSession();
    settings.forEach(stock.conf()::set);
    Dataset<Row> query = spark.session(settings).sql(sql);
    assertThat(Rows.inOrder(query).equals(Rows.inOrder(stock.sql(sql)))).as(sql).isTrue();
    new Query(query).assertCarriedBy("local");
    return query;
  }

  /** The type of the elements of each RDD, from the result down to the read of the exchange. */
  private static List<Class<?>> elementsInReduceTask(Dataset<Row> query) {
    List<Class<?>> types = new ArrayList<>();
    RDD<?> rdd = query.queryExecution().executedPlan().execute();
    for (; !(rdd instanceof ExchangeRdd<?>); rdd = rdd.dependencies().head().rdd()) {
      types.add(rdd.elementClassTag().runtimeClass());
    }
    types.add(rdd.elementClassTag().runtimeClass());
    return types;
  }
}
