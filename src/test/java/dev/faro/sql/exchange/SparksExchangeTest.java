package dev.faro.sql.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.shim.Scala;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.Lines;
import dev.faro.testing.Reflect;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.Query;
import java.util.Map;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.execution.CoalescedMapperPartitionSpec;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialMapperPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEUtils;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.ShuffleRead;
import org.apache.spark.sql.functions;
import org.apache.spark.util.MutablePair;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/** Spark treats Faro's exchange as it treats its own. */
@Tag("every-line")
@Tag("oldest-patch")
class SparksExchangeTest {
  private static TestSpark spark;

  @BeforeAll
  static void start() {
    spark = TestSpark.start();
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @Test
  void rulesThatKnowOnlySparksNodeSeeIt() {
    FaroExchangeExec exchange = Query.shuffle(Query.session(spark, "local"), 10, 2, 3).exchange();

    assertThat(AQEUtils.getRequiredDistribution(exchange).get())
        .isInstanceOf(ClusteredDistribution.class);
  }

  @Test
  void itsCopiesStayFarosAndNeverEqualSparks() {
    SparkPlan faros = Query.shuffle(Query.session(spark, "local"), 10, 2, 3).exchange();
    SparkPlan sparks = sparksExchange(10, 2, 3);

    assertThat(sparks).isExactlyInstanceOf(ShuffleExchangeExec.class);
    assertThat(faros.clone())
        .isInstanceOf(FaroExchangeExec.class)
        .isEqualTo(faros)
        .hasSameHashCodeAs(faros);
    assertThat(faros.canonicalized()).isInstanceOf(FaroExchangeExec.class);
    assertThat(faros.canonicalized().children()).isEqualTo(sparks.canonicalized().children());
    assertThat(faros.sameResult(sparks)).isFalse();
    assertThat(sparks.sameResult(faros)).isFalse();
    assertThat(faros.toJSON()).contains("FaroExchangeExec");
  }

  @Test
  void eachKindOfReadGivesWhatSparksGives() {
    ShuffleExchangeExec sparks = sparksExchange(200, 4, 3);
    FaroExchangeExec faros = Query.shuffle(Query.session(spark, "local"), 200, 4, 3).exchange();
    assertThat(faros.execute().count()).isEqualTo(sparks.execute().count());
    assertThat(faros.runtimeStatistics()).isEqualTo(sparks.runtimeStatistics());
    ShufflePartitionSpec firstTwo = new CoalescedPartitionSpec(0, 2, Option.empty());

    for (ShufflePartitionSpec[] reads :
        new ShufflePartitionSpec[][] {
          {firstTwo, new CoalescedPartitionSpec(2, 3, Option.empty())},
          {firstTwo, firstTwo},
          {firstTwo, new PartialReducerPartitionSpec(2, 1, 3, 0)},
          {new PartialMapperPartitionSpec(3, 1, 3), new CoalescedMapperPartitionSpec(0, 2, 3)}
        }) {
      RDD<InternalRow> expected = sparks.getShuffleRDD(reads);
      RDD<InternalRow> actual = ((ShuffleRead) faros.getShuffleRDD(reads)).asRows();

      assertThat(Rows.bytesByPartition(actual)).isEqualTo(Rows.bytesByPartition(expected));
      assertThat(actual.partitioner().map(Partitioner::numPartitions))
          .isEqualTo(expected.partitioner().map(Partitioner::numPartitions));
      assertThat(actual.outputDeterministicLevel()).isEqualTo(expected.outputDeterministicLevel());
      assertThat(Scala.list(actual.preferredLocations(actual.partitions()[1])))
          .hasSameElementsAs(Scala.list(expected.preferredLocations(expected.partitions()[1])));
    }
  }

  @Test
  void smallFilesShareMapsByTheirSizes() {
    String path = spark.directory().resolve("small").toString();
    SparkSession session = Query.session(spark, "local");
    session.range(0, 80, 1, 8).write().parquet(path);
    session.conf().set("spark.sql.files.maxPartitionBytes", "4m");
    session.conf().set("spark.faro.mergeMaps", "always");
    Query query = new Query(session.read().parquet(path).repartition(3, functions.col("id")));

    assertThat(query.rowsVia("local")).hasSize(80);
    assertThat(query.plan().text()).contains("8 inputs in 4 tasks");
  }

  /** Below 200 partitions and above, Spark picks different writers. */
  @ParameterizedTest
  @ValueSource(ints = {7, 201})
  void sparksOwnExchangeCopiesNoRowsForFarosManager(int partitions) {
    // Spark reuses one mutable pair, and makes a tuple only around a copy.
    assertThat(
            sparksExchange(10, 2, partitions)
                .shuffleDependency()
                .rdd()
                .toJavaRDD()
                .map(MutablePair.class::isInstance)
                .collect())
        .hasSize(10)
        .containsOnly(true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lastAttemptMetricsReachAcrossIt(boolean adaptive) throws ClassNotFoundException {
    Lines.assumeAtLeast("4.2");
    Class<?> factory = Class.forName(SQLMetric.class.getPackageName() + ".SQLLastAttemptMetrics");
    SQLMetric seen = Reflect.call(factory, "createMetric", spark.context(), "rows seen");
    SparkSession session = spark.session(Map.of("spark.sql.adaptive.enabled", "" + adaptive));
    FilterFunction<Long> counting =
        id -> {
          seen.add(1L);
          return true;
        };
    Dataset<Row> query =
        session.range(0, 50, 1, 2).filter(counting).repartition(3, functions.col("id")).toDF();

    assertThat(new Query(query).rowsVia("local")).hasSize(50);
    Option<Object> value = Reflect.call(seen, "lastAttemptValueForDataset", query);
    assertThat(value).isEqualTo(Option.apply(50L));
  }

  @ParameterizedTest
  @ValueSource(strings = {"REPARTITION(3)", "REPARTITION(3, id)", "REPARTITION_BY_RANGE(3, id)"})
  void itRunsOnAThreadWithNoActiveSession(String hint) {
    Query query =
        new Query(
            Query.session(spark, "local")
                .sql("SELECT /*+ " + hint + " */ * FROM range(0, 10, 1, 2)"));
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();

    assertThat(query.data().queryExecution().toRdd().count()).isEqualTo(10);
    query.assertCarriedBy("local");
  }

  private static ShuffleExchangeExec sparksExchange(int rows, int maps, int partitions) {
    SparkSession stock = Query.session(spark, "local");
    stock.conf().set("spark.faro.enabled", false);
    return FinalPlan.nodes(
            Query.shuffle(stock, rows, maps, partitions).data().queryExecution().executedPlan())
        .stream()
        .filter(ShuffleExchangeExec.class::isInstance)
        .map(ShuffleExchangeExec.class::cast)
        .findAny()
        .orElseThrow();
  }
}
