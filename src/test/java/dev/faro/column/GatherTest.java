package dev.faro.column;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Tables;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Copies between tables of every type must give Spark's rows byte for byte. */
@Tag("kernel")
class GatherTest {
  static LongStream seeds() {
    return LongStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void appendsRangesOfOtherTables(long seed) {
    RandomData data = new RandomData(seed);
    StructType schema = data.schema(RandomTypes.ALL, 5);
    Table target = Tables.empty(schema);
    List<UnsafeRow> expected = new ArrayList<>();

    for (int source = 0; source < 4; source++) {
      List<UnsafeRow> rows = Tables.project(schema, data.rows(schema, 200));
      int from = data.random().nextInt(201);
      int count = data.random().nextInt(201 - from);
      target.appendRange(Tables.of(schema, rows), from, count);
      expected.addAll(rows.subList(from, from + count));
    }

    Tables.assertHolds(target, schema, expected, "seed " + seed);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void gathersRowsOfSeveralPagesInAnyOrder(long seed) {
    RandomData data = new RandomData(seed);
    StructType schema = data.schema(RandomTypes.ALL, 5);
    Table target = Tables.empty(schema);
    TablePages pages = new TablePages(target.types());
    List<List<UnsafeRow>> rows = new ArrayList<>();
    for (int page = 0; page < 3; page++) {
      rows.add(Tables.project(schema, data.rows(schema, 100)));
      pages.set(page, Tables.of(schema, rows.get(page)));
    }

    List<UnsafeRow> expected = new ArrayList<>();
    for (int count : new int[] {3, 0, Selection.CAPACITY}) {
      Selection selection = new Selection();
      while (selection.count() < count) {
        int page = data.random().nextInt(3);
        int row = data.random().nextInt(100);
        selection.add(page, row);
        expected.add(rows.get(page).get(row));
      }
      target.gather(pages, selection);
    }

    Tables.assertHolds(target, schema, expected, "seed " + seed);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void arrangedPagesAreReadInOrderAndGiveTheSameRows(long seed) {
    RandomData data = new RandomData(seed);
    StructType schema = data.schema(RandomTypes.ALL, 5);
    PagedTable table = new PagedTable(Tables.empty(schema).types());
    List<UnsafeRow> rows = new ArrayList<>();
    for (int size : new int[] {100, 1, 60}) {
      List<UnsafeRow> page = Tables.project(schema, data.rows(schema, size));
      table.addPage(Tables.of(schema, page), 0, size);
      rows.addAll(page);
    }
    List<Integer> order = new ArrayList<>(IntStream.range(0, rows.size()).boxed().toList());
    Collections.shuffle(order, new Random(seed));
    order = order.subList(0, rows.size() - (int) seed);
    int[] arrived = table.ids();
    int[] ids = order.stream().mapToInt(row -> arrived[row]).toArray();

    table.arrange(ids);

    assertThat(Arrays.stream(ids).filter(id -> PagedTable.pageOf(id) == 0).toArray()).isSorted();
    Table all = Tables.empty(schema);
    while (all.rows() < ids.length) {
      Table batch = table.gather(ids, all.rows(), Tables.empty(schema));
      all.appendRange(batch, 0, batch.rows());
    }
    Tables.assertHolds(all, schema, order.stream().map(rows::get).toList(), "seed " + seed);
  }

  @Test
  void shortRunsOfALargeDictionaryAllocateOnlyForTheirRows() {
    StructType schema = StructType.fromDDL("name string");
    List<InternalRow> input = new ArrayList<>();
    for (int row = 0; row < 8000; row++) {
      // Each name comes twice, so that entries are shared, and in the second half far apart.
      int name = row < 4000 ? row / 2 : row * 787 % 2000;
      input.add(new GenericInternalRow(new Object[] {UTF8String.fromString("name" + name)}));
    }
    List<UnsafeRow> rows = Tables.project(schema, input);
    Table source = Tables.of(schema, rows);
    Table target = Tables.empty(schema);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    long before = threads.getCurrentThreadAllocatedBytes();
    for (int from = 4000; from < 8000; from += 10) {
      target.appendRange(source, from, 10);
    }
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;

    assertThat(allocated).isLessThan(1 << 20);
    Tables.assertHolds(target, schema, rows.subList(4000, 8000), "");
  }

  @Test
  void aLongArrayIsGatheredBetweenShortOnesIntoArraysOfItsOwnSize() {
    StructType schema = StructType.fromDDL("items array<struct<flag: boolean, name: string>>");
    List<InternalRow> input = new ArrayList<>();
    for (int length : new int[] {3, 300_000, 2}) {
      Object[] items = new Object[length];
      Arrays.setAll(
          items, i -> i % 7 == 1 ? null : new GenericInternalRow(new Object[] {i % 2 == 0, null}));
      input.add(new GenericInternalRow(new Object[] {new GenericArrayData(items)}));
    }
    List<UnsafeRow> rows = Tables.project(schema, input);
    Table target = Tables.empty(schema);
    TablePages pages = new TablePages(target.types());
    pages.set(0, Tables.of(schema, rows));
    Selection selection = new Selection();
    selection.add(0, 2);
    selection.add(0, 1);

    target.gather(pages, selection);
    assertThat(target.allocatedBytes()).isLessThan(target.usedBytes() * 11 / 10 + 4 * 300_000);
    selection.clear();
    selection.add(0, 0);
    target.gather(pages, selection);

    Tables.assertHolds(target, schema, List.of(rows.get(2), rows.get(1), rows.get(0)), "");
  }

  @Test
  void aVeryLongRowIsCountedAsColumnsAndIsNotCopiedAgain() {
    StructType schema = StructType.fromDDL("flags array<boolean>");
    List<InternalRow> input = new ArrayList<>();
    for (int length : new int[] {1, 500_000, 2}) {
      input.add(
          new GenericInternalRow(
              new Object[] {UnsafeArrayData.fromPrimitiveArray(new boolean[length])}));
    }
    List<UnsafeRow> rows = Tables.project(schema, input);
    Table spare = Tables.empty(schema);
    PagedTable paged = new PagedTable(spare.types());

    Table whole = Tables.of(schema, rows);
    Tables.forEachPage(whole, (from, to) -> paged.addPage(whole, from, to));

    assertThat(paged.longestRowBytes()).isGreaterThan(2_000_000);
    for (int row = 0; row < 3; row++) {
      Table batch = paged.gather(paged.ids(), row, spare);
      Tables.assertHolds(batch, schema, rows.subList(row, row + 1), "row " + row);
      assertThat(spare.rows()).isEqualTo(row == 1 ? 0 : 1);
    }
  }

  @Test
  void aLongValueThatRowsShareIsKeptOnceAndGatheredInSmallBatches() {
    StructType schema = StructType.fromDDL("text binary");
    InternalRow row = new GenericInternalRow(new Object[] {new byte[50_000]});
    Table batch = Tables.of(schema, Tables.project(schema, Collections.nCopies(1000, row)));
    PagedTable paged = new PagedTable(batch.types());
    Table gathered = Tables.empty(schema);

    Tables.forEachPage(batch, (from, to) -> paged.addPage(batch, from, to));
    paged.gather(paged.ids(), 0, gathered);

    assertThat(paged.heapBytes()).isLessThan(100_000);
    assertThat(gathered.usedBytes()).isBetween(50_000L, 2L << 20);
  }
}
