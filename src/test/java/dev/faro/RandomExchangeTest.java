package dev.faro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Reflect;
import dev.faro.testing.Tables;
import dev.faro.testing.TestSpark;
import dev.faro.testing.ValueText;
import dev.faro.testing.celeborn.CelebornCluster;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random rows, partitionings and settings give what Spark's own shuffle gives. */
@Tag("slow")
class RandomExchangeTest {
  private static final int ROUNDS = Integer.getInteger("faro.random.rounds", 2);
  private static final String SORTS_FIRST = "spark.sql.execution.sortBeforeRepartition";

  private static TestSpark spark;

  enum Input {
    ROWS(RandomTypes.ALL),
    FLAT_PARQUET(RandomTypes.FLAT),
    NESTED_PARQUET(RandomTypes.PARQUET),
    CACHE(RandomTypes.PRIMITIVE);

    private final RandomTypes types;

    Input(RandomTypes types) {
      this.types = types;
    }
  }

  enum Partitioning {
    HASH_OF_COLUMNS,
    HASH_OF_EXPRESSIONS,
    RANGE,
    ROUND_ROBIN,
    SINGLE
  }

  private record Placed(int partition, String row) implements Serializable {}

  @BeforeAll
  static void start() {
    spark =
        TestSpark.start(
            CelebornCluster.shared().sparkSettings(),
            Map.of(
                // These let Parquet hold any date and time.
                "spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED",
                "spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS",
                "spark.sql.parquet.enableNestedColumnVectorizedReader", "true"));
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  static List<Arguments> cases() {
    List<Arguments> cases = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (Input input : Input.values()) {
        for (Partitioning partitioning : Partitioning.values()) {
          cases.add(Arguments.of(cases.size(), input, partitioning));
        }
      }
    }
    return cases;
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesSparksRows(int seed, Input input, Partitioning partitioning) {
    RandomData data = new RandomData(seed);
    StructType schema =
        data.schema(input.types, 1 + data.random().nextInt(5)).add("key", DataTypes.IntegerType);
    boolean sortsFirst = data.random().nextBoolean();
    SparkSession session =
        spark.session(
            Map.of(
                "spark.sql.adaptive.enabled", String.valueOf(data.random().nextBoolean()),
                "spark.sql.columnVector.offheap.enabled",
                    String.valueOf(data.random().nextBoolean())));
    // Outside an action, Spark's exchange takes its settings from the active session.
    SparkSession.setActiveSession(session);
    Dataset<Row> source = source(session, data, schema, input, seed);
    Supplier<Dataset<Row>> query = repartitioned(source, data, partitioning);
    // Faro deals the rows of files out as Spark does without its sort.
    boolean sorts = sortsFirst && (input == Input.ROWS || input == Input.CACHE);
    boolean batches = input != Input.ROWS && !(partitioning == Partitioning.ROUND_ROBIN && sorts);

    session.conf().set("spark.faro.enabled", false);
    session.conf().set(SORTS_FIRST, sorts);
    Dataset<Row> stock = query.get();
    List<Placed> expected = run(stock);
    assertThat(expected).isNotEmpty();
    assertThat(FinalPlan.of(stock.queryExecution().executedPlan()).faroBackends()).isEmpty();

    session.conf().set("spark.faro.enabled", true);
    session.conf().set(SORTS_FIRST, sortsFirst);
    for (String backend : List.of("local", "celeborn")) {
      Map<String, String> settings = settings(data, backend);
      settings.forEach((key, value) -> session.conf().set(key, value));
      Dataset<Row> carried = query.get();
      List<Placed> actual = run(carried);
      SparkPlan plan = carried.queryExecution().executedPlan();
      String what = "seed %d, %s, %s%n%s".formatted(seed, schema.catalogString(), settings, plan);

      // Range bounds come from a sample that is seeded by an RDD's id.
      boolean placed = partitioning != Partitioning.RANGE;
      assertThat(lines(actual, placed)).as(what).isEqualTo(lines(expected, placed));
      if (!placed) {
        assertRangesAscend(carried, what);
      }
      assertThat(FinalPlan.of(plan).faroBackends()).as(what).containsExactly(backend);
      assertThat(FinalPlan.nodes(plan))
          .as(what)
          .filteredOn(FaroExchangeExec.class::isInstance)
          .allMatch(
              exchange -> ((FaroExchangeExec) exchange).child().supportsColumnar() == batches);
      assertThat(spark.executionMemoryUsed()).as(what).isZero();
    }
    source.unpersist(true);
  }

  private static Map<String, String> settings(RandomData data, String backend) {
    return Map.of(
        "spark.faro.backend", backend,
        "spark.faro.frame.encoding", data.oneOf(List.of("packed", "arrow")),
        "spark.faro.compression.codec", data.oneOf(List.of("lz4", "zstd", "none")),
        "spark.faro.write.bufferSize", data.oneOf(List.of("16k", "16k", "64m")),
        "spark.faro.frame.maxSize", data.oneOf(List.of("1k", "8k", "4m")),
        "spark.faro.read.batchRows", data.oneOf(List.of("1", "50", "4096")));
  }

  private static Dataset<Row> source(
      SparkSession session, RandomData data, StructType schema, Input input, int seed) {
    List<InternalRow> rows =
        new ArrayList<>(
            Tables.project(schema, data.rows(schema, data.oneOf(List.of(3, 400, 3000)))));
    Dataset<Row> direct =
        Reflect.call(
            session,
            "internalCreateDataFrame",
            JavaSparkContext.fromSparkContext(spark.context()).parallelize(rows, 2).rdd(),
            schema,
            false);
    return switch (input) {
      case ROWS -> direct;
      case CACHE -> direct.cache();
      case FLAT_PARQUET, NESTED_PARQUET -> {
        String path = spark.directory().resolve("table-" + seed).toString();
        direct.write().parquet(path);
        yield session.read().schema(schema).parquet(path);
      }
    };
  }

  private static Supplier<Dataset<Row>> repartitioned(
      Dataset<Row> source, RandomData data, Partitioning partitioning) {
    int partitions = data.oneOf(List.of(2, 3, 11));
    List<String> orderable =
        Stream.of(source.schema().fields())
            .filter(field -> RowOrdering.isOrderable(field.dataType()))
            .map(StructField::name)
            .toList();
    Column first = source.col(data.oneOf(orderable));
    Column second = source.col(data.oneOf(orderable));
    return switch (partitioning) {
      case HASH_OF_COLUMNS -> () -> source.repartition(partitions, first, second);
      case HASH_OF_EXPRESSIONS ->
          () -> source.repartition(partitions, source.col("key").mod(97), functions.struct(first));
      case RANGE -> () -> source.repartitionByRange(partitions, first.desc_nulls_first(), second);
      case ROUND_ROBIN -> () -> source.repartition(partitions);
      case SINGLE -> () -> source.repartition(1);
    };
  }

  private static List<Placed> run(Dataset<Row> query) {
    StructType schema = query.schema();
    return query
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .map(row -> new Placed(TaskContext.getPartitionId(), ValueText.of(row, schema)))
        .collect();
  }

  private static void assertRangesAscend(Dataset<Row> query, String what) {
    SparkPlan exchange =
        FinalPlan.nodes(query.queryExecution().executedPlan()).stream()
            .filter(FaroExchangeExec.class::isInstance)
            .findFirst()
            .orElseThrow();
    Comparator<InternalRow> order =
        new LazilyGeneratedOrdering(
            ((RangePartitioning) exchange.outputPartitioning()).ordering(), exchange.output());
    InternalRow highest = null;
    for (List<InternalRow> partition :
        query.queryExecution().toRdd().toJavaRDD().map(InternalRow::copy).glom().collect()) {
      if (!partition.isEmpty()) {
        if (highest != null) {
          assertThat(order.compare(highest, Collections.min(partition, order)))
              .as(what)
              .isNegative();
        }
        highest = Collections.max(partition, order);
      }
    }
  }

  private static List<String> lines(List<Placed> rows, boolean withPartition) {
    return rows.stream()
        .map(row -> (withPartition ? row.partition + ": " : "") + row.row)
        .sorted()
        .toList();
  }
}
