package dev.faro.exchange.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.delivery.DeliveryOptions;
import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.write.HeapShare;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.exchange.ExchangeOptions;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.exchange.SizeEstimateAccumulators;
import dev.faro.partition.Router;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.Query;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the map side on data of extreme shapes, with default settings. */
@Tag("slow")
class LimitsTest extends FaultSuite {
  @Override
  protected TestSpark start() {
    return TestSpark.start(CelebornCluster.shared().sparkSettings());
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "celeborn"})
  void aRowOfAHundredMegabytes(String backend) {
    SparkSession session = session(backend);
    session.udf().register("noise", (UDF1<Long, byte[]>) LimitsTest::noise, DataTypes.BinaryType);
    session
        .udf()
        .register(
            "digest",
            functions
                .udf((UDF1<byte[], Integer>) Arrays::hashCode, DataTypes.IntegerType)
                .asNondeterministic());
    Query query =
        new Query(
            session
                .range(0, 3, 1, 1)
                .selectExpr("id", "noise(id) AS bytes")
                .repartition(2, functions.col("id"))
                .selectExpr("id", "digest(bytes)"));

    assertThat(query.rowsVia(backend))
        .isEqualTo(
            LongStream.range(0, 3)
                .mapToObj(id -> "(%d, %d)".formatted(id, Arrays.hashCode(noise(id))))
                .toList());

    assertThat(query.exchange().runtimeStatistics().sizeInBytes().longValue())
        .isGreaterThan(100 << 20);
    assertThat(log.failures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "celeborn"})
  void sixteenThousandReducers(String backend) {
    SparkSession session =
        spark.session(
            Map.of("spark.faro.backend", backend, "spark.sql.shuffle.partitions", "16000"));
    Query query =
        new Query(
            session.sql(
                "SELECT id, %s FROM range(0, 4000, 1, 2) DISTRIBUTE BY id".formatted(Query.TEXT)));

    query.assertExact(backend, 4000);

    assertThat(query.exchange().numPartitions()).isEqualTo(16_000);
    assertThat(log.failures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "celeborn"})
  void twoThousandColumns(String backend) {
    StructField[] fields =
        IntStream.range(0, 2000)
            .mapToObj(
                column ->
                    DataTypes.createStructField(
                        "c" + column,
                        column % 2 == 0 ? DataTypes.LongType : DataTypes.StringType,
                        true))
            .toArray(StructField[]::new);
    List<Row> rows =
        IntStream.range(0, 50)
            .mapToObj(
                row ->
                    org.apache.spark.sql.RowFactory.create(
                        IntStream.range(0, fields.length)
                            .mapToObj(column -> cell(row, column))
                            .toArray()))
            .toList();
    Query query =
        new Query(
            session(backend)
                .createDataFrame(rows, new StructType(fields))
                .repartition(3, functions.col("c0")));

    assertThat(query.data().collectAsList()).containsExactlyInAnyOrderElementsOf(rows);

    query.assertCarriedBy(backend);
  }

  /** The row only claims its size, so the test allocates nothing. */
  @Test
  void aRowOverTheLimitFailsBeforeItIsCopied() {
    StructType schema = new StructType().add("id", DataTypes.LongType);
    ExchangeSpec spec =
        new ExchangeSpec(
            new DeliverySpec(
                "local", Map.of(), 1, 1, false, DeliveryOptions.from(key -> null), null),
            schema,
            ExchangeOptions.from(key -> null),
            false,
            ExchangeMetrics.create(spark.context()),
            new SizeEstimateAccumulators(new CollectionAccumulator<>(), null));
    UnsafeRow row = new UnsafeRow(1);
    row.pointTo(new byte[16], FrameCutter.MAX_ROW_BYTES + 8);

    try (WriteBuffer buffer =
        new WriteBuffer(
            spec, (Router.ByRow) any -> 0, null, HandMadeTask.context(), new HeapShare())) {
      assertThatThrownBy(() -> buffer.add(row))
          .hasMessage(
              "A row has 1073741832 bytes, and Faro carries rows of up to 1 GiB. Split the row, or set spark.faro.enabled=false for this query.");
    }
  }

  private static Object cell(int row, int column) {
    if ((row + column) % 7 == 0) {
      return null;
    }
    long value = (long) row * column + row;
    return column % 2 == 0 ? (Object) value : "v" + value;
  }

  private static byte[] noise(long id) {
    byte[] bytes = new byte[id == 1 ? 100 << 20 : 10];
    new java.util.SplittableRandom(id).nextBytes(bytes);
    return bytes;
  }
}
