package dev.faro.operator.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.memory.Reservation;
import dev.faro.operator.OperatorSuite;
import dev.faro.operator.TableStream;
import dev.faro.operator.TestStreams;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntConsumer;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The aggregate as an operator, with its spills. Its sums are of doubles, which come out right only
 * if the rows of a group are added one by one in their order of arrival.
 */
@Tag("kernel")
class HashAggregateTest extends OperatorSuite {
  private static final StructType ROWS = StructType.fromDDL("id long, name string, total double");

  @ParameterizedTest(name = "with room for {0} groups")
  @ValueSource(ints = {1, 3000, Integer.MAX_VALUE})
  void groupsBeyondTheLimitAreMergedInLaterPasses(int maxGroups) {
    List<UnsafeRow> rows = rows(200_000, 70_000);
    HashAggregate aggregate = aggregate(rows, maxGroups, batch -> {});

    assertSums(TestStreams.read(aggregate, row -> {}), rows);
    assertThat(aggregate.stats().spilledBytes() > 0).isEqualTo(maxGroups < 70_000);
    assertThat(aggregate.stats().inputRows()).isEqualTo(rows.size());
  }

  @ParameterizedTest(name = "at input batch {0} and output row {1}, with room for {2} groups")
  @CsvSource({
    "50, -1, 99999",
    "200, -1, 99999",
    "-1, 0, 99999",
    "-1, 30000, 99999",
    "150, 50000, 40000",
    "-1, 20000, 40000"
  })
  void anotherConsumerMayTakeItsMemoryAtAnyTime(int inputBatch, int outputRow, int maxGroups) {
    List<UnsafeRow> rows = rows(200_000, 70_000);
    HashAggregate aggregate = aggregate(rows, maxGroups, squeezeAt(inputBatch));

    assertSums(TestStreams.read(aggregate, squeezeAt(outputRow)), rows);
    assertThat(aggregate.stats().spilledBytes()).isPositive();
  }

  @Test
  void anAggregateThatIsGrantedNothingStillFinishes() {
    List<UnsafeRow> rows = rows(400_000, 300_000);
    Reservation others = takeAllMemory();
    HashAggregate aggregate = aggregate(rows, Integer.MAX_VALUE, batch -> {});

    assertSums(TestStreams.read(aggregate, row -> {}), rows);
    assertThat(aggregate.stats().peakBytes()).isLessThan(5 << 20);
    others.close();
  }

  /** Spark's sorter is such a consumer: it asks for a new array as it spills. */
  @Test
  void aSpillWhileTheLastBatchReservesItsMemoryGivesNoGroupTwice() {
    MemoryConsumer other =
        new MemoryConsumer(task.taskMemoryManager(), MemoryMode.ON_HEAP) {
          private boolean spilling;

          @Override
          public long spill(long size, MemoryConsumer trigger) {
            if (trigger == this || spilling) {
              return 0;
            }
            spilling = true;
            long held = getUsed();
            acquireMemory(1 << 20);
            freeMemory(getUsed());
            return held;
          }
        };
    List<UnsafeRow> rows = rows(120_000, 100_000);
    TableStream input =
        TestStreams.of(
            ROWS,
            rows,
            60_000,
            batch -> {
              if (batch == 1) {
                long pool = spark.context().env().memoryManager().maxOnHeapStorageMemory();
                other.acquireMemory(pool);
              }
            });
    HashAggregate aggregate =
        new HashAggregate(task, input, TestStreams.sums(ROWS, 2), Integer.MAX_VALUE);

    assertSums(TestStreams.read(aggregate, row -> {}), rows);
    assertThat(other.getUsed()).isZero();
    assertThat(aggregate.stats().spilledBytes()).isPositive();
  }

  @Test
  void keysOfEveryTypeComeBackOnceFromHashPartitions() {
    List<DataType> types = RandomTypes.ALL.leaves().stream().filter(KeyEncoder::supports).toList();
    for (int seed = 0; seed < 60; seed++) {
      RandomData data = new RandomData(seed);
      StructType schema = new StructType().add("first", types.get(seed % types.size()));
      for (int field = data.random().nextInt(3); field > 0; field--) {
        schema = schema.add("c" + field, data.oneOf(types));
      }
      List<UnsafeRow> rows = new ArrayList<>(Tables.project(schema, data.rows(schema, 1000)));
      rows.addAll(List.copyOf(rows));
      HashAggregate distinct =
          new HashAggregate(
              task,
              TestStreams.of(schema, rows, 100, batch -> {}),
              TestStreams.sums(schema, schema.size()),
              20);

      List<UnsafeRow> groups = TestStreams.read(distinct, row -> {});
      assertThat(Set.copyOf(groups).equals(Set.copyOf(rows))).as("seed %d", seed).isTrue();
      assertThat(groups.size()).as("seed %d", seed).isEqualTo(Set.copyOf(rows).size());
    }
  }

  private HashAggregate aggregate(List<UnsafeRow> rows, int maxGroups, IntConsumer hook) {
    return new HashAggregate(
        task, TestStreams.of(ROWS, rows, 1000, hook), TestStreams.sums(ROWS, 2), maxGroups);
  }

  private IntConsumer squeezeAt(int position) {
    return at -> {
      if (at == position) {
        TestStreams.squeeze(task);
      }
    };
  }

  private static List<UnsafeRow> rows(int count, int groups) {
    Random random = new Random(count);
    List<InternalRow> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long id = random.nextInt(groups);
      UTF8String name = id % 9 == 0 ? null : UTF8String.fromString("name " + id / 2);
      double value = Math.scalb(random.nextGaussian(), random.nextInt(40));
      rows.add(new GenericInternalRow(new Object[] {id, name, value}));
    }
    return Tables.project(ROWS, rows);
  }

  private static void assertSums(List<UnsafeRow> groups, List<UnsafeRow> rows) {
    Map<String, Double> expected = new HashMap<>();
    rows.forEach(row -> expected.merge(keyOf(row), row.getDouble(2), Double::sum));
    for (UnsafeRow group : groups) {
      assertThat(expected.remove(keyOf(group))).isEqualTo(Double.valueOf(group.getDouble(2)));
    }
    assertThat(expected.size()).as("missing groups").isZero();
  }

  private static String keyOf(UnsafeRow row) {
    return row.getLong(0) + " " + row.getUTF8String(1);
  }
}
