package dev.faro.operator;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.LongColumn;
import dev.faro.column.Table;
import dev.faro.operator.aggregate.BufferMerge;
import dev.faro.operator.aggregate.HashAggregate;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.SortKey;
import dev.faro.operator.sort.Sort;
import dev.faro.testing.Tables;
import dev.faro.testing.TestSpark;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * For any widths and lengths of values, the heap that an operator occupies is within 10% and 8 MiB
 * of what it has reserved, and is gone when it ends.
 */
@Tag("slow")
class OperatorMemoryTest extends OperatorSuite {
  private static final long MIB = 1 << 20;
  private static final long POOL_BYTES = 120 * MIB;

  /** Sizes, as parts of a G1 region, at which an array occupies far more than its length. */
  private static final double[] AWKWARD_SIZES = {0.26, 0.34, 0.51, 1.01};

  private long baseline;

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        Map.of(
            "spark.master", "local[1]",
            "spark.memory.fraction", "1",
            "spark.testing.memory", "" + POOL_BYTES,
            "spark.testing.reservedMemory", "0"));
  }

  static IntStream seeds() {
    return IntStream.range(0, 16);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theReservationFollowsTheLiveHeap(int seed) throws IOException {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    boolean sorts = seed % 2 == 0;
    int longs = 1 + random.nextInt(seed % 4 < 2 ? 3 : 50);
    int texts = seed < 2 ? 0 : 1 + random.nextInt(seed < 8 ? 7 : 2);
    int length =
        seed < 8
            ? (int) Math.pow(2, 3 + 12 * random.nextDouble())
            : (int) (AWKWARD_SIZES[seed / 2 % 4] * Math.min(2 * MIB, Math.max(MIB, regionBytes())));
    StructType schema = new StructType();
    for (int field = 0; field < longs + texts; field++) {
      schema = schema.add("c" + field, field < longs ? "long" : "binary");
    }
    if (sorts && seed % 3 == 0) {
      schema = schema.add("nested", "array<struct<flag: boolean, name: string>>");
    }
    Table batch = batch(schema, length, random);
    // Some inputs fit the pool, and some are spilled.
    long inputBytes = POOL_BYTES * (30 + random.nextInt(90)) / 100;
    int batches = (int) (inputBytes / (batch.usedBytes() + 24L * batch.rows()));
    String what =
        "%s of %s with %d bytes a text"
            .formatted(sorts ? "sort" : "aggregate", schema.simpleString(), length);

    TableStream input =
        TestStreams.of(
            number -> {
              if (number == batches) {
                assertCovered(what + ", at the end of its input");
                return null;
              }
              return withNewValues(batch, random);
            });
    baseline = usedHeap();
    try (Operator operator =
        sorts
            ? new Sort(
                task, input, batch.types(), List.of(new SortKey(0, KeyEncoder.LONG, false, true)))
            : new HashAggregate(
                task, input, TestStreams.sums(schema, schema.size()), Integer.MAX_VALUE)) {
      long rows = operator.next().rows();
      long live = assertCovered(what + ", at its first output");
      assertThat(reserved())
          .as(what)
          .isLessThanOrEqualTo(withTolerance(withRegionEnds(live, length)));
      for (Table table = operator.next(); table != null; table = operator.next()) {
        rows += table.rows();
      }

      assertThat(rows).isEqualTo((long) batches * batch.rows());
      assertThat(reserved()).isZero();
      assertThat(usedHeap() - baseline).as(what + ", at its end").isLessThan(5 * MIB);
      assertThat(operator.stats().peakBytes()).isBetween(20 * MIB, withTolerance(POOL_BYTES));
    } finally {
      Reference.reachabilityFence(batch);
    }
  }

  /** A task that reads many partitions keeps each one's operator until it ends. */
  @Test
  void operatorsThatHaveEndedHoldAlmostNothing() {
    StructType schema = new StructType();
    for (int field = 0; field < 60; field++) {
      schema = schema.add("c" + field, "long");
    }
    Table batch = batch(schema, 0, new Random(1));
    Table few = Tables.empty(schema);
    few.appendRange(batch, 0, 3);
    BufferMerge merge = TestStreams.sums(schema, 1);
    List<SortKey> keys = List.of(new SortKey(0, KeyEncoder.LONG, false, true));
    List<Operator> ended = new ArrayList<>();
    baseline = usedHeap();

    for (int partition = 0; partition < 2000; partition++) {
      TableStream input = TestStreams.of(number -> number == 0 ? few : null);
      Operator groups = new HashAggregate(task, input, merge, Integer.MAX_VALUE);
      Operator sorted = new Sort(task, groups, few.types(), keys);
      assertThat(TestStreams.read(sorted, row -> {})).hasSize(3);
      ended.addAll(List.of(groups, sorted));
    }

    assertThat(usedHeap() - baseline).isLessThan(8 * MIB);
    assertThat(ended).allMatch(operator -> operator.stats().inputRows() == 3);
  }

  /** Returns the heap that the operator occupies. */
  private long assertCovered(String what) {
    long live = usedHeap() - baseline;
    assertThat(live).as(what).isLessThanOrEqualTo(withTolerance(reserved()));
    return live;
  }

  private static long withTolerance(long bytes) {
    return bytes + bytes / 10 + 8 * MIB;
  }

  private long reserved() {
    return task.taskMemoryManager().getMemoryConsumptionForThisTask();
  }

  /** The JVM reports the end of a region as free, though no value of this length fits into it. */
  private static long withRegionEnds(long live, int length) {
    long region = regionBytes();
    return length < region / 2 ? live * region / (region / length * length) : live;
  }

  private static long usedHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Zero under another collector than G1. */
  private static long regionBytes() {
    HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    return Long.parseLong(vm.getVMOption("G1HeapRegionSize").getValue());
  }

  /** About as large as the batches of a shuffle read. */
  private static Table batch(StructType schema, int length, Random random) {
    List<InternalRow> rows = new ArrayList<>();
    for (long bytes = 0; rows.size() < 4096 && bytes < MIB / 2; ) {
      Object[] values = new Object[schema.size()];
      for (int field = 0; field < values.length; field++) {
        DataType type = schema.apply(field).dataType();
        if (type.equals(DataTypes.LongType)) {
          values[field] = random.nextLong();
        } else if (type.equals(DataTypes.BinaryType)) {
          byte[] text = new byte[length];
          random.nextBytes(text);
          values[field] = text;
          bytes += length;
        } else {
          Object[] fields = {true, UTF8String.fromString("" + random.nextInt())};
          values[field] = new GenericArrayData(new Object[] {new GenericInternalRow(fields), null});
        }
      }
      rows.add(new GenericInternalRow(values));
    }
    return Tables.of(schema, Tables.project(schema, rows));
  }

  /** Changes the batch in place, so that the input takes no new heap. */
  private static Table withNewValues(Table batch, Random random) {
    long[] keys = ((LongColumn) batch.columns().get(0)).values();
    for (int row = 0; row < batch.rows(); row++) {
      keys[row] = random.nextLong();
      for (Column column : batch.columns()) {
        if (column instanceof BytesColumn text) {
          int start = text.entries().offsets()[text.ids()[row]];
          ByteBuffer.wrap(text.entries().bytes()).putLong(start, random.nextLong());
        }
      }
    }
    return batch;
  }
}
