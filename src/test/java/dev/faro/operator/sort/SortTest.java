package dev.faro.operator.sort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.faro.column.Table;
import dev.faro.memory.Reservation;
import dev.faro.operator.OperatorSuite;
import dev.faro.operator.RowIterator;
import dev.faro.operator.TableStream;
import dev.faro.operator.TestStreams;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.SortKey;
import dev.faro.testing.RandomData;
import dev.faro.testing.Tables;
import dev.faro.testing.faults.Wait;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sort as an operator, with its spills. */
@Tag("kernel")
class SortTest extends OperatorSuite {
  private static final String FORCE_SPILL = "spark.shuffle.spill.numElementsForceSpillThreshold";
  private static final StructType EVENTS =
      StructType.fromDDL("key int, arrival int, tags array<struct<name: string>>");
  private static final SortKey BY_KEY = new SortKey(0, KeyEncoder.INT, false, true);

  @AfterEach
  void forceNoSpill() {
    SparkEnv.get().conf().remove(FORCE_SPILL);
  }

  @Test
  void mergedRunsAreInSparksOrderWithTiesAsTheyCame() {
    for (int seed = 0; seed < 60; seed++) {
      RandomData data = new RandomData(seed);
      SortOrders order = SortOrders.random(data);
      List<UnsafeRow> rows = Tables.project(order.schema, data.rows(order.schema, 1500));
      // At the lowest threshold there are more runs than one merge reads.
      int batchRows = seed % 20 == 0 ? 5 : 100;
      SparkEnv.get().conf().set(FORCE_SPILL, "" + batchRows * (1 + seed % 4));
      Sort sort = sort(order, TestStreams.of(order.schema, rows, batchRows, batch -> {}));

      assertSame(TestStreams.read(sort, row -> {}), order.sortedBySpark(rows), "seed " + seed);
      assertThat(sort.stats().spilledBytes()).isPositive();
    }
  }

  @ParameterizedTest(name = "at input batch {0} and output row {1}")
  @CsvSource({"40, -1", "-1, 0", "-1, 30000", "25, 30000", "-1, 59999"})
  void anotherConsumerMayTakeItsMemoryAtAnyTime(int inputBatch, int outputRow) {
    SortOrders order = new SortOrders(EVENTS, List.of(BY_KEY));
    List<UnsafeRow> rows = events(60_000, 20);
    Sort sort = sort(order, TestStreams.of(EVENTS, rows, 1000, squeezeAt(inputBatch)));

    assertSame(TestStreams.read(sort, squeezeAt(outputRow)), order.sortedBySpark(rows), "");
    assertThat(sort.stats().spilledBytes() > 0).isEqualTo(outputRow != 59_999);
  }

  @Test
  void aSortThatIsGrantedNothingMergesAFewRunsAtATime() {
    SortOrders order = new SortOrders(EVENTS, List.of(BY_KEY));
    List<UnsafeRow> rows = events(4000, 10_000);
    Reservation others = takeAllMemory();
    Sort sort = sort(order, TestStreams.of(EVENTS, rows, 50, batch -> {}));

    assertSame(TestStreams.read(sort, row -> {}), order.sortedBySpark(rows), "");
    assertThat(sort.stats().peakBytes()).isLessThan(8 << 20);
    others.close();
  }

  /** Two such rows fit the pool of 24 MB, but not beside the three copies that a spill makes. */
  @Test
  void aSortLeavesRoomToSpillItsLongestRow() {
    SortOrders order = new SortOrders(EVENTS, List.of(BY_KEY));
    List<UnsafeRow> rows = events(2, 5 << 20);
    Sort sort = sort(order, TestStreams.of(EVENTS, rows, 1, batch -> {}));

    assertSame(TestStreams.read(sort, row -> {}), order.sortedBySpark(rows), "");
    assertThat(sort.stats().spilledBytes()).isPositive();
  }

  /** Each run ends with a long row, which is one string or many elements that share a string. */
  @ParameterizedTest
  @CsvSource({"1, 1500000", "300, 3000", "500, 4000"})
  void longRowsThatMeetInAMergeComeOutInSmallBatches(int elements, int length) throws IOException {
    SparkEnv.get().conf().set(FORCE_SPILL, "100");
    Object[] name = {UTF8String.fromString("x".repeat(length))};
    Object[] tags = Collections.nCopies(elements, new GenericInternalRow(name)).toArray();
    List<UnsafeRow> rows = new ArrayList<>(events(1200, 20));
    for (int i = 99; i < rows.size(); i += 100) {
      InternalRow row = new GenericInternalRow(new Object[] {99, i, new GenericArrayData(tags)});
      rows.set(i, Tables.project(EVENTS, List.of(row)).get(0));
    }
    List<UnsafeRow> expected = new SortOrders(EVENTS, List.of(BY_KEY)).sortedBySpark(rows);
    Sort sort = sortByKey(TestStreams.of(EVENTS, rows, 100, batch -> {}));

    int given = 0;
    for (Table batch = sort.next(); batch != null; batch = sort.next()) {
      assertThat(IntStream.of(batch.gatheredRowBytes()).sum()).isLessThan(3 << 20);
      Tables.assertHolds(batch, EVENTS, expected.subList(given, given + batch.rows()), "");
      given += batch.rows();
    }
    assertThat(given).isEqualTo(rows.size());
  }

  @Test
  void aSortThatIsBeingReadHoldsFewLongRows() {
    SortOrders order = new SortOrders(EVENTS, List.of(BY_KEY));
    List<UnsafeRow> rows = events(2, 9 << 20);
    Sort sort = sort(order, TestStreams.of(EVENTS, rows, 1, batch -> {}));

    List<Integer> files = new ArrayList<>();

    assertSame(
        TestStreams.read(sort, row -> files.add(spillFiles().size())),
        order.sortedBySpark(rows),
        "");
    assertThat(files.remove(rows.size() - 1)).isZero();
    assertThat(files).containsOnly(1);
  }

  @Test
  void aBatchWhoseRowsShareALongStringIsReservedPageByPage() throws IOException {
    Object[] name = {UTF8String.fromString("x".repeat(400_000))};
    Object[] tags = {new GenericInternalRow(name), null};
    InternalRow row = new GenericInternalRow(new Object[] {1, 1, new GenericArrayData(tags)});
    List<UnsafeRow> rows = Collections.nCopies(100, Tables.project(EVENTS, List.of(row)).get(0));
    SparkEnv.get().conf().set(FORCE_SPILL, "10");

    try (Sort sort = sortByKey(TestStreams.of(EVENTS, rows, 100, batch -> {}))) {
      assertSame(TestStreams.read(sort, index -> {}), rows, "");
      assertThat(sort.stats().peakBytes()).isLessThan(20_000_000);
    }
  }

  @Test
  void theCopyOfARowThatRepeatsAStringIsReservedInFull() throws IOException {
    Object[] name = {UTF8String.fromString("x".repeat(3000))};
    Object[] tags = Collections.nCopies(2000, new GenericInternalRow(name)).toArray();
    InternalRow row = new GenericInternalRow(new Object[] {1, 1, new GenericArrayData(tags)});
    SparkEnv.get().conf().set(FORCE_SPILL, "1");

    try (Sort sort =
        sortByKey(
            TestStreams.of(EVENTS, Tables.project(EVENTS, List.of(row, row)), 1, batch -> {}))) {
      assertThat(sort.next().usedBytes()).isLessThan(1 << 20);
      assertThat(task.taskMemoryManager().getMemoryConsumptionForThisTask())
          .isGreaterThan(6_000_000);
    }
  }

  /** Spark's join keeps the last row of each partition until its task ends. */
  @ParameterizedTest
  @CsvSource({"true, 1000", "false, 1000", "false, 100000"})
  void theLastRowThatWasReadKeepsItsValuesAndNoBuffer(boolean toTheEnd, int length) {
    List<UnsafeRow> rows = events(20, length);
    RowIterator read =
        RowIterator.ofUnsafeRows(sortByKey(TestStreams.of(EVENTS, rows, 20, batch -> {})));
    UnsafeRow last = (UnsafeRow) read.next();
    while (toTheEnd && read.hasNext()) {
      last = (UnsafeRow) read.next();
    }
    UnsafeRow copy = last.copy();

    read.close();

    assertThat((byte[]) last.getBaseObject()).hasSize(copy.getSizeInBytes());
    assertThat(last).isEqualTo(copy);
    read.dropLongLastRow();
    assertThat(last.getSizeInBytes()).isEqualTo(length > 64 << 10 ? 32 : copy.getSizeInBytes());
  }

  @Test
  void aReadThatHasEndedKeepsNoRowByItself() {
    RowIterator read =
        RowIterator.ofUnsafeRows(
            sortByKey(TestStreams.of(EVENTS, events(1, 1000), 1, batch -> {})));
    WeakReference<InternalRow> last = new WeakReference<>(read.next());

    assertThat(read.hasNext()).isFalse();

    Wait.until(
        "the row to be collected",
        () -> {
          System.gc();
          return last.get() == null;
        });
    assertThat(read.hasNext()).isFalse();
  }

  @Test
  void aSortFreesEverythingAsItGivesItsLastRows() throws IOException {
    SparkEnv.get().conf().set(FORCE_SPILL, "1");
    List<UnsafeRow> rows = events(1, 2 << 20);

    Table last = sortByKey(TestStreams.of(EVENTS, rows, 1, batch -> {})).next();

    Tables.assertHolds(last, EVENTS, rows, "");
    assertThat(task.taskMemoryManager().getMemoryConsumptionForThisTask()).isZero();
    assertThat(spillFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1000", "1000000"})
  void onlyAFewSmallSortsOfATaskWaitHalfReadInMemory(String rowsPerRun) throws IOException {
    SparkEnv.get().conf().set(FORCE_SPILL, rowsPerRun);
    List<UnsafeRow> rows = events(2500, 100);
    List<UnsafeRow> expected = new SortOrders(EVENTS, List.of(BY_KEY)).sortedBySpark(rows);
    List<Sort> sorts = new ArrayList<>();
    List<Table> firstBatches = new ArrayList<>();
    long[] written = new long[9];
    for (int i = 0; i < written.length; i++) {
      sorts.add(sortByKey(TestStreams.of(EVENTS, rows, 500, batch -> {})));
      firstBatches.add(sorts.get(i).next());
      written[i] = task.taskMetrics().diskBytesSpilled();
    }

    assertThat(written[7]).isEqualTo(8 * written[0]);
    assertThat(written[8]).isGreaterThan(9 * written[0]);
    int given = firstBatches.get(0).rows();
    Tables.assertHolds(firstBatches.get(0), EVENTS, expected.subList(0, given), "");
    assertSame(TestStreams.read(sorts.get(0), row -> {}), expected.subList(given, rows.size()), "");
    sorts.forEach(Sort::close);
  }

  /** Rows of these lengths nearly fill what a sort keeps, and its first batch then exceeds that. */
  @ParameterizedTest
  @ValueSource(ints = {2_000, 20_000, 200_000})
  void onlyAFewStarvedSortsOfATaskWaitHalfReadInMemory(int length) throws IOException {
    List<UnsafeRow> rows = events(3_300_000 / length, length);
    List<Sort> sorts = new ArrayList<>();
    Reservation all = takeAllMemory();
    for (int i = 0; i < 12; i++) {
      sorts.add(sortByKey(TestStreams.of(EVENTS, rows, 5, batch -> {})));
      sorts.get(i).next();
    }
    List<Long> spilled = sorts.stream().map(sort -> sort.stats().spilledBytes()).toList();
    sorts.forEach(Sort::close);
    all.close();

    assertThat(spilled.subList(0, 4)).allMatch(bytes -> bytes > 0);
  }

  @Test
  void aVeryLongRowIsNotReadBeforeItIsAskedFor() throws IOException {
    SparkEnv.get().conf().set(FORCE_SPILL, "1");
    UnsafeRow longRow = events(1, 17 << 20).get(0);
    UnsafeRow shortRow = events(1, 20).get(0);
    longRow.setInt(0, 2);
    shortRow.setInt(0, 1);

    try (Sort sort =
        sortByKey(TestStreams.of(EVENTS, List.of(longRow, shortRow), 1, batch -> {}))) {
      Tables.assertHolds(sort.next(), EVENTS, List.of(shortRow), "");
      assertThat(task.taskMemoryManager().getMemoryConsumptionForThisTask()).isLessThan(4 << 20);
      Tables.assertHolds(sort.next(), EVENTS, List.of(longRow), "");
    }
  }

  /** In a chain of sort-merge joins, each sort waits with the row that it gave last. */
  @Test
  void aVeryLongRowThatIsBeingReadIsHeldOnceAndStaysReserved() throws IOException {
    Sort sort = sortByKey(TestStreams.of(EVENTS, events(2, 9 << 20), 1, batch -> {}));
    List<WeakReference<Table>> given = new ArrayList<>();
    TableStream watched =
        TestStreams.of(
            number -> {
              Table table = assertDoesNotThrow(sort::next);
              given.add(new WeakReference<>(table));
              return table;
            });
    try (sort;
        RowIterator rows = RowIterator.ofUnsafeRows(watched)) {
      rows.next();
      takeAllMemory().close();
      System.gc();

      assertThat(given).singleElement().matches(table -> table.refersTo(null));
      assertThat(task.taskMemoryManager().getMemoryConsumptionForThisTask())
          .isBetween(9L << 20, 13L << 20);
    }
  }

  @Test
  void aSpilledSortWithANestedPayloadFeedsAnotherOperator() {
    SortKey byArrival = new SortKey(1, KeyEncoder.INT, true, true);
    List<UnsafeRow> rows = events(60_000, 20);
    Sort first =
        sort(
            new SortOrders(EVENTS, List.of(byArrival)),
            TestStreams.of(EVENTS, rows, 1000, squeezeAt(40)));
    Sort second = sort(new SortOrders(EVENTS, List.of(BY_KEY)), first);

    // The second sort keeps the order of the first among its ties.
    assertSame(
        TestStreams.read(second, row -> {}),
        new SortOrders(EVENTS, List.of(BY_KEY, byArrival)).sortedBySpark(rows),
        "");
    assertThat(first.stats().spilledBytes()).isPositive();
  }

  @Test
  void aSpillIsEncryptedAndItsDamageIsFound() throws IOException {
    SparkEnv.get().conf().set(FORCE_SPILL, "1000");
    IntConsumer damage =
        batch -> {
          if (batch == 1) {
            flipAByteOf(spillFiles().get(0));
          }
        };
    try (Sort sort = sortByKey(TestStreams.of(EVENTS, events(2000, 20), 1000, damage))) {
      assertThatThrownBy(sort::next)
          .isInstanceOf(IOException.class)
          .hasMessageContaining("cannot read its spill file")
          .hasMessageContaining("checksum");
      assertThat(spillFiles()).hasSize(2);
      for (File file : spillFiles()) {
        assertThat(Files.readString(file.toPath(), StandardCharsets.ISO_8859_1))
            .doesNotContain("secret");
      }
    }
  }

  @Test
  void aKilledTaskStopsAndLeavesNoFile() throws IOException {
    SparkEnv.get().conf().set(FORCE_SPILL, "1000");
    try (Sort sort = sortByKey(TestStreams.of(EVENTS, events(5000, 20), 1000, batch -> {}))) {
      sort.next();
      assertThat(spillFiles()).isNotEmpty();
      assertThat(task.taskMetrics().diskBytesSpilled()).isPositive();
      task.markInterrupted("the test kills it");

      assertThatThrownBy(sort::next).isInstanceOf(TaskKilledException.class);
    }
    assertThat(spillFiles()).isEmpty();
  }

  private Sort sortByKey(TableStream input) {
    return sort(new SortOrders(EVENTS, List.of(BY_KEY)), input);
  }

  private Sort sort(SortOrders order, TableStream input) {
    return new Sort(task, input, TestStreams.typesOf(order.schema), order.keys);
  }

  private IntConsumer squeezeAt(int position) {
    return at -> {
      if (at == position) {
        TestStreams.squeeze(task);
      }
    };
  }

  private static List<UnsafeRow> events(int count, int length) {
    List<InternalRow> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Object[] name = {UTF8String.fromString(StringUtils.rightPad("secret" + i, length))};
      Object[] tags = {new GenericInternalRow(name), null};
      rows.add(new GenericInternalRow(new Object[] {i * 7919 % 97, i, new GenericArrayData(tags)}));
    }
    return Tables.project(EVENTS, rows);
  }

  private static void flipAByteOf(File file) {
    try (RandomAccessFile bytes = new RandomAccessFile(file, "rw")) {
      bytes.seek(200);
      int flipped = ~bytes.read();
      bytes.seek(200);
      bytes.write(flipped);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void assertSame(List<UnsafeRow> actual, List<UnsafeRow> expected, String what) {
    assertThat(Arrays.mismatch(actual.toArray(), expected.toArray()))
        .as("the first row that differs, %s", what)
        .isEqualTo(-1);
  }
}
