package dev.faro.encoding.packed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.RowView;
import dev.faro.column.Table;
import dev.faro.frame.ByteSink;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import dev.faro.testing.Tables;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

final class PackedStrings {
  private static final StructType SCHEMA = new StructType().add("id", DataTypes.StringType);

  private PackedStrings() {}

  /** Packs a range of a column's rows, checks that they come back, and returns their bytes. */
  static int bytesOf(IntFunction<String> valueAt, int from, int to) throws CorruptFrameException {
    List<UnsafeRow> rows =
        Tables.project(
            SCHEMA,
            IntStream.range(0, to)
                .mapToObj(row -> new Object[] {UTF8String.fromString(valueAt.apply(row))})
                .<InternalRow>map(GenericInternalRow::new)
                .toList());
    ByteSink numbers = new ByteSink();
    ByteSink text = new ByteSink();
    new PackedWriter(numbers, text).write(Tables.of(SCHEMA, rows), from, to);

    Table decoded = Tables.empty(SCHEMA);
    new PackedReader(1 << 20)
        .read(
            new ByteSource(numbers.bytes(), 0, numbers.length()),
            new ByteSource(text.bytes(), 0, text.length()),
            to - from,
            decoded);
    decoded.addRows(to - from);
    RowView view = new RowView(1);
    for (int row = from; row < to; row++) {
      assertThat(view.get(decoded, row - from)).isEqualTo(rows.get(row));
    }
    return numbers.length() + text.length();
  }
}
