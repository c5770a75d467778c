package dev.faro.encoding.packed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("kernel")
class HexShapeTest {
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
    IntFunction<String> idAt =
        row -> UUID.nameUUIDFromBytes(("id" + row % distinct).getBytes(ISO_8859_1)).toString();

    assertThat(
            PackedStrings.bytesOf(
                row -> row % 20 == 0 ? others.get(row / 20 % 5) : idAt.apply(row), 0, 2000))
        .isLessThan(18 * distinct + 2000);
  }
}
