package dev.faro.tools.micro;

import dev.faro.column.Table;
import dev.faro.config.Codec;
import dev.faro.config.Encoding;
import dev.faro.encoding.TableDecoder;
import dev.faro.encoding.TableEncoder;
import dev.faro.frame.Compression;
import dev.faro.frame.Frame;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.FrameReader;
import dev.faro.frame.FrameWriter;
import dev.faro.frame.Payload;
import dev.faro.partition.Router;
import dev.faro.partition.Routings;
import dev.faro.shim.Scala;
import dev.faro.testing.Tables;
import dev.faro.tools.data.TpchTables;
import io.trino.tpch.TpchTable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.StructType;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The steps of a shuffle, in nanoseconds a row, on a buffer of TPC-H line items hashed on their
 * part. {@code copyKeys} moves the bytes that the hash reads, and {@code copyRows} those of the
 * other steps.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(Kernels.ROWS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class Kernels {
  static final int ROWS = 400_000;
  private static final int REDUCERS = 200;
  private static final int KEY = 1;
  private static final StructType SCHEMA = TpchTables.schema("lineitem");

  private final TableEncoder encoder = new TableEncoder(Encoding.PACKED);
  private final FrameWriter writer = new FrameWriter(new Compression(Codec.LZ4, 1), null);
  private final FrameReader reader = new FrameReader(Payload.MAX_BYTES, null);
  private final TableDecoder decoder = new TableDecoder(Payload.MAX_BYTES);
  private final ByteArrayOutputStream encoded = new ByteArrayOutputStream();
  private final Table decoded = Tables.empty(SCHEMA);
  private final int[] rowSizes = new int[ROWS];
  private final int[] partitions = new int[ROWS];
  private final int[] targets = new int[ROWS];
  private final int[] ends = new int[REDUCERS];
  private Table buffer;
  private Router.ByColumns router;
  private byte[] frames;
  private byte[] source;
  private byte[] target;

  @Setup
  public void fill() {
    buffer = lineItems();
    List<Attribute> columns = List.copyOf(Scala.list(DataTypeUtils.toAttributes(SCHEMA)));
    var hash = new HashPartitioning(Scala.seq(List.of(columns.get(KEY))), REDUCERS);
    router = (Router.ByColumns) Routings.ofRows(hash, columns, null).newRouter(0);
    Arrays.stream(hash()).forEach(partition -> ends[partition]++);
    Arrays.parallelPrefix(ends, Integer::sum);
    int[] next = ends.clone();
    for (int row = ROWS - 1; row >= 0; row--) {
      targets[row] = --next[partitions[row]];
    }
    frames = gatherAndEncode();
    source = new byte[(int) buffer.usedBytes()];
    target = source.clone();
  }

  @Benchmark
  public byte[] copyKeys() {
    System.arraycopy(source, 0, target, 0, ROWS * Long.BYTES);
    return target;
  }

  @Benchmark
  public byte[] copyRows() {
    System.arraycopy(source, 0, target, 0, source.length);
    return target;
  }

  @Benchmark
  public int[] hash() {
    router.assign(buffer, 0, partitions);
    return partitions;
  }

  @Benchmark
  public Table gather() {
    buffer.reorder(targets, rowSizes);
    return buffer;
  }

  @Benchmark
  public int encode() {
    encoded.reset();
    for (int partition = 0, from = 0; partition < REDUCERS; from = ends[partition++]) {
      FrameHeader header = new FrameHeader(0, 0, partition, 0, true, ends[partition] - from);
      ByteBuffer frame = writer.write(header, encoder.encode(buffer, from, header.rows()));
      encoded.write(frame.array(), frame.arrayOffset() + frame.position(), frame.remaining());
    }
    return encoded.size();
  }

  @Benchmark
  public Table decode() throws IOException {
    InputStream in = new ByteArrayInputStream(frames);
    for (Frame frame = reader.next(in); frame != null; frame = reader.next(in)) {
      decoded.clear();
      decoder.decode(frame, decoded);
    }
    return decoded;
  }

  private byte[] gatherAndEncode() {
    gather();
    encode();
    return encoded.toByteArray();
  }

  private Table lineItems() {
    var toCatalyst = CatalystTypeConverters.createToCatalystConverter(SCHEMA);
    Iterator<Row> rows = TpchTables.rows(TpchTable.LINE_ITEM, 1, 1, 1);
    List<InternalRow> converted =
        Stream.generate(() -> (InternalRow) toCatalyst.apply(rows.next())).limit(ROWS).toList();
    return Tables.of(SCHEMA, Tables.project(SCHEMA, converted));
  }
}
