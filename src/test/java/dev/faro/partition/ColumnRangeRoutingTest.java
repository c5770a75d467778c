package dev.faro.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.shim.Scala;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Tables;
import dev.faro.testing.TestSpark;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.NullOrdering;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.SortDirection;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("every-line")
@Tag("kernel")
class ColumnRangeRoutingTest {
  @Test
  void agreesWithSparksPartitionerForEveryKeyAndOrder() {
    List<SortOrder> orders = supportedOrders();
    assertThat(orders).hasSizeGreaterThanOrEqualTo(12 * 4);
    RandomData data = new RandomData(1);
    try (TestSpark spark = TestSpark.start()) {
      for (SortOrder order : orders) {
        for (int partitions : List.of(1, 2, 9, 300)) {
          assertAgrees(spark, data, order, partitions);
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"10, true", "10000, false"})
  void longBoundsAreNotCopiedIntoColumns(int repeats, boolean copied) {
    try (TestSpark spark = TestSpark.start()) {
      SparkPlan keys =
          spark
              .session()
              .sql("SELECT repeat(md5(string(id)), %d) FROM range(20)".formatted(repeats))
              .queryExecution()
              .executedPlan();
      List<Attribute> input = Scala.list(keys.output());
      SortOrder order =
          new SortOrder(
              input.get(0), Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.seq(List.of()));

      Routing routing =
          Routings.ofRows(
              new RangePartitioning(Scala.seq(List.of(order)), 20),
              input,
              () -> new RangeSample(keys.execute(), input));

      assertThat(routing).isInstanceOf(copied ? ColumnRangeRouting.class : RangeRouting.class);
    }
  }

  private static void assertAgrees(
      TestSpark spark, RandomData data, SortOrder order, int partitions) {
    StructType schema =
        new StructType().add("key", order.dataType()).add("second", DataTypes.ByteType);
    BoundReference second = new BoundReference(1, DataTypes.ByteType, true);
    List<SortOrder> keys =
        partitions == 9
            ? List.of(order)
            : List.of(
                order,
                new SortOrder(
                    second, Descending$.MODULE$, NullsLast$.MODULE$, Scala.seq(List.of())));
    List<UnsafeRow> rows = Tables.project(schema, data.rows(schema, 800));
    RDD<InternalRow> half =
        spark
            .context()
            .parallelize(Scala.seq(rows.subList(0, 400)), 1, Scala.tag(InternalRow.class));
    RangeRouting sparks =
        RangeRouting.sample(keys, List.of(), partitions, new RangeSample(half, List.of()));
    Routing routing = ColumnRangeRouting.of(keys, sparks.bounds());

    int[] actual = new int[rows.size()];
    ((Router.ByColumns) routing.newRouter(0)).assign(Tables.of(schema, rows), 0, actual);

    Router.ByRow expected = (Router.ByRow) sparks.newRouter(0);
    assertThat(routing.partitions()).isEqualTo(sparks.partitions());
    assertThat(actual)
        .as("%s into %d", order, partitions)
        .isEqualTo(rows.stream().mapToInt(expected::partitionOf).toArray());
  }

  private static List<SortOrder> supportedOrders() {
    List<SortOrder> orders = new ArrayList<>();
    for (DataType type : RandomTypes.ALL.leaves()) {
      for (SortDirection direction :
          List.<SortDirection>of(Ascending$.MODULE$, Descending$.MODULE$)) {
        for (NullOrdering nulls : List.<NullOrdering>of(NullsFirst$.MODULE$, NullsLast$.MODULE$)) {
          BoundReference key = new BoundReference(0, type, true);
          orders.add(new SortOrder(key, direction, nulls, Scala.seq(List.of())));
        }
      }
    }
    return orders.stream().filter(order -> ColumnRangeRouting.supports(List.of(order))).toList();
  }
}
