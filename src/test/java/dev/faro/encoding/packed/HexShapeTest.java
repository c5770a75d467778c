package dev.faro.encoding.packed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.RowView;
import dev.faro.column.Table;
import dev.faro.frame.ByteSink;
import dev.faro.frame.ByteSource;
import dev.faro.testing.Tables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("kernel")
class HexShapeTest {
  private static final StructType SCHEMA = new StructType().add("id", DataTypes.StringType);

  @ParameterizedTest
  @CsvSource({
    "0123456789abcdef, [0-9a-f]{16}",
    "FEDCBA98, [0-9A-F]{8}",
    "123e4567-e89b-12d3-a456-426614174000, [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
  })
  void onlyStringsOfTheShapeArePackedAndEachComesBack(String sample, String pattern) {
    HexShape shape = HexShape.of(sample.getBytes(ISO_8859_1), 0, sample.length());
    for (int position = 0; position < sample.length(); position++) {
      for (int value = 0; value < 256; value++) {
        byte[] text = sample.getBytes(ISO_8859_1);
        text[position] = (byte) value;
        byte[] packed = new byte[shape.packedBytes()];
        boolean fits = shape.pack(text, 0, packed, 0);

        assertThat(fits).isEqualTo(new String(text, ISO_8859_1).matches(pattern));
        byte[] restored = new byte[text.length];
        shape.unpack(packed, 0, restored, 0);
        assertThat(Arrays.equals(restored, text)).isEqualTo(fits);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"2000", "100"})
  void identifiersTakeHalfTheirLengthBesideNullsAndOtherStrings(int distinct) throws Exception {
    List<String> others = Arrays.asList(null, "", "x", "unknown", "G".repeat(36));
    List<InternalRow> rows = new ArrayList<>();
    for (int row = 0; row < 2000; row++) {
      String id = UUID.nameUUIDFromBytes(("id" + row % distinct).getBytes(ISO_8859_1)).toString();
      rows.add(
          new GenericInternalRow(
              new Object[] {UTF8String.fromString(row % 20 == 0 ? others.get(row / 20 % 5) : id)}));
    }
    List<UnsafeRow> expected = Tables.project(SCHEMA, rows);
    ByteSink numbers = new ByteSink();
    ByteSink text = new ByteSink();
    new PackedWriter(numbers, text).write(Tables.of(SCHEMA, expected), 0, rows.size());

    assertThat(numbers.length() + text.length()).isLessThan(18 * distinct + 2000);
    Table decoded = new Table(List.of(DataTypes.StringType));
    new PackedReader(1 << 20)
        .read(
            new ByteSource(numbers.bytes(), 0, numbers.length()),
            new ByteSource(text.bytes(), 0, text.length()),
            rows.size(),
            decoded);
    decoded.addRows(rows.size());
    RowView view = new RowView(1);
    for (int row = 0; row < rows.size(); row++) {
      assertThat(view.get(decoded, row)).isEqualTo(expected.get(row));
    }
  }
}
