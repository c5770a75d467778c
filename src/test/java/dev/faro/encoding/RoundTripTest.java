package dev.faro.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.BatchAppender;
import dev.faro.column.Table;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.FrameWriter;
import dev.faro.frame.Frames;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Tables;
import dev.faro.testing.Vectors;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that go into columns, are reordered and cross as frames come out as Spark wrote them. */
@Tag("kernel")
class RoundTripTest {
  // Around a word of null bits, and a block of staged rows or packed integers.
  private static final List<Integer> ROW_COUNTS =
      List.of(1, 2, 63, 65, 300, 1023, 1024, 1025, 2500);

  static LongStream seeds() {
    return LongStream.range(0, 60);
  }

  static Stream<Arguments> vectorsAndSeeds() {
    return Stream.of(Vectors.values())
        .flatMap(vectors -> seeds().limit(15).mapToObj(seed -> Arguments.of(vectors, seed)));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void rowsOfRandomSchemas(long seed) throws IOException {
    RandomData data = new RandomData(seed);
    StructType schema =
        data.schema(
            seed % 3 == 0 ? RandomTypes.FLAT : RandomTypes.ALL, 1 + data.random().nextInt(6));
    checkRows(data, schema, data.rows(schema, data.oneOf(ROW_COUNTS)), "seed " + seed);
  }

  @Test
  void everyTypeInEveryContainer() throws IOException {
    for (DataType type : RandomTypes.ALL.leaves()) {
      StructType schema =
          new StructType()
              .add("bare", type)
              .add("array", new ArrayType(type, true))
              .add("map", new MapType(DataTypes.StringType, type, true))
              .add("struct", new StructType().add("field", type));
      RandomData data = new RandomData(0);
      List<InternalRow> rows = new ArrayList<>();
      // Each call draws new shapes and null densities.
      for (int run = 0; run < 12; run++) {
        rows.addAll(data.rows(schema, 30));
      }
      checkRows(data, schema, rows, type.catalogString());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 64, 65, 130})
  void fieldCountsAroundAWordOfNullBits(int fields) throws IOException {
    RandomData data = new RandomData(fields);
    StructType schema = data.schema(RandomTypes.FLAT, fields);
    checkRows(data, schema, data.rows(schema, 50), fields + " fields");
  }

  @Test
  void rowsLargerThanTheStage() throws IOException {
    RandomData data = new RandomData(0);
    StructType schema =
        new StructType()
            .add("bytes", DataTypes.BinaryType)
            .add("longs", new ArrayType(DataTypes.LongType, false));
    List<InternalRow> rows = new ArrayList<>();
    for (int size : new int[] {10, 300_000, 0, 100_000, 100_000, 1 << 20, 10}) {
      byte[] bytes = new byte[size];
      data.random().nextBytes(bytes);
      rows.add(
          new GenericInternalRow(
              new Object[] {
                bytes, new GenericArrayData(data.random().longs(size / 50).toArray())
              }));
    }
    checkRows(data, schema, rows, "large rows");
  }

  @Test
  void theLargestFrame() throws IOException {
    RandomData data = new RandomData(0);
    StructType schema = data.schema(RandomTypes.FLAT, 4);
    List<UnsafeRow> rows = Tables.project(schema, data.rows(schema, FrameHeader.MAX_ROWS));
    for (Frames.Format format : Frames.FORMATS) {
      Table read = Tables.empty(schema);
      Frames.decode(new ByteArrayInputStream(Frames.encode(format, Tables.of(schema, rows))), read);
      Tables.assertHolds(read, schema, rows, format.toString());
    }
  }

  @ParameterizedTest
  @MethodSource("vectorsAndSeeds")
  void batchesOfRandomSchemas(Vectors vectors, long seed) throws IOException {
    RandomData data = new RandomData(seed);
    boolean nested = vectors == Vectors.ON_HEAP || vectors == Vectors.OFF_HEAP;
    StructType schema = data.schema(nested ? RandomTypes.ALL : RandomTypes.FLAT, 8);
    BatchAppender appender = new BatchAppender(schema, data.oneOf(List.of(0, 100, 1 << 20)));
    Table table = Tables.empty(schema);
    List<InternalRow> all = new ArrayList<>();
    int[] sizes = new int[0];
    // The second batch has another dictionary, under the same codes.
    for (int count : List.of(data.oneOf(ROW_COUNTS), 40)) {
      List<InternalRow> rows =
          vectors == Vectors.CONSTANT
              ? Collections.nCopies(count, data.rows(schema, 1).get(0))
              : data.rows(schema, count);
      all.addAll(rows);
      sizes = Arrays.copyOf(sizes, all.size());
      try (ColumnarBatch batch = vectors.batch(schema, rows)) {
        int done = appender.append(batch, 0, data.random().nextInt(count), table, sizes);
        while (done < count) {
          done += appender.append(batch, done, count - done, table, sizes);
        }
      }
    }
    check(data, schema, table, sizes, Tables.project(schema, all), vectors + ", seed " + seed);
  }

  private static void checkRows(
      RandomData data, StructType schema, List<InternalRow> rows, String what) throws IOException {
    // A task reuses its table, so start from one that has held other rows.
    Table table = Tables.of(schema, Tables.project(schema, data.rows(schema, 100)));
    table.clear();
    List<UnsafeRow> projected = Tables.project(schema, rows);
    int[] sizes = new int[rows.size()];
    Tables.append(projected, table, sizes);
    check(data, schema, table, sizes, projected, what);
  }

  private static void check(
      RandomData data,
      StructType schema,
      Table table,
      int[] sizes,
      List<UnsafeRow> rows,
      String source)
      throws IOException {
    String what = source + ", " + schema.catalogString();
    Tables.assertHolds(table, schema, rows, what);

    int[] targets = groupingTargets(data, rows.size());
    UnsafeRow[] moved = new UnsafeRow[rows.size()];
    for (int i = 0; i < targets.length; i++) {
      moved[targets[i]] = rows.get(i);
    }
    table.reorder(targets, sizes);
    assertThat(sizes)
        .as(what)
        .isEqualTo(Stream.of(moved).mapToInt(UnsafeRow::getSizeInBytes).toArray());

    Table read = Tables.empty(schema);
    for (Frames.Format format : Frames.FORMATS) {
      List<FrameHeader> headers = new ArrayList<>();
      byte[] frames = cut(data.random(), format, table, headers);
      read.clear();
      InputStream in =
          data.random().nextBoolean() ? trickle(frames) : new ByteArrayInputStream(frames);
      assertThat(Frames.decode(in, read)).as(what).isEqualTo(headers);
      Tables.assertHolds(read, schema, List.of(moved), what + ", " + format);
    }
  }

  /** Groups rows by a random partition. Few partitions keep runs sorted, and many shuffle them. */
  private static int[] groupingTargets(RandomData data, int rows) {
    int[] partitions = data.random().ints(rows, 0, data.oneOf(List.of(1, 3, 5000))).toArray();
    List<Integer> order =
        IntStream.range(0, rows)
            .boxed()
            .sorted(Comparator.comparingInt(row -> partitions[row]))
            .toList();
    int[] targets = new int[rows];
    for (int i = 0; i < rows; i++) {
      targets[order.get(i)] = i;
    }
    return targets;
  }

  /** Up to four frames with rows, then one that is only a header. */
  private static byte[] cut(
      Random random, Frames.Format format, Table table, List<FrameHeader> headers) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    int[] ends =
        IntStream.concat(
                random.ints(random.nextInt(4), 0, table.rows()).sorted(),
                IntStream.of(table.rows(), table.rows()))
            .toArray();
    TableEncoder encoder = new TableEncoder(format.encoding());
    try (FrameWriter writer = format.newWriter()) {
      for (int i = 0; i < ends.length; i++) {
        int from = i == 0 ? 0 : ends[i - 1];
        FrameHeader header =
            new FrameHeader(
                random.nextInt(Integer.MAX_VALUE),
                random.nextLong(Long.MAX_VALUE),
                random.nextInt(1 << 24),
                i,
                i == ends.length - 1,
                ends[i] - from);
        headers.add(header);
        out.writeBytes(
            Frames.bytes(writer.write(header, encoder.encode(table, from, header.rows()))));
      }
    }
    return out.toByteArray();
  }

  private static InputStream trickle(byte[] bytes) {
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read(byte[] target, int offset, int length) {
        return super.read(target, offset, Math.min(1, length));
      }
    };
  }
}
