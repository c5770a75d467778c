package dev.faro.encoding.packed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.Table;
import dev.faro.config.Codec;
import dev.faro.config.Encoding;
import dev.faro.frame.Frames;
import dev.faro.testing.Tables;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecimalDoublesTest {
  private static final StructType SCHEMA = StructType.fromDDL("amount double");
  private static final Frames.Format FORMAT = new Frames.Format(Encoding.PACKED, Codec.NONE);

  @Test
  void pricesTakeTheBitsOfTheirCents() throws IOException {
    assertThat(roundTrip(prices())).isLessThan(1000 * 17 / 8 + 200);
  }

  @ParameterizedTest
  @ValueSource(
      doubles = {
        -0.0,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        0.1 + 0.2,
        1e300,
        Double.MIN_VALUE,
        0x1p63,
        0.0000001
      })
  void oneOtherValueAmongThemComesBackExactly(double other) throws IOException {
    List<Double> values = prices();
    values.set(500, other);

    assertThat(roundTrip(values)).isGreaterThan(5000);
  }

  private static List<Double> prices() {
    List<Double> prices =
        new ArrayList<>(
            new Random(1).ints(1000, -50_000, 50_000).mapToObj(cents -> cents / 100.0).toList());
    prices.set(7, null);
    return prices;
  }

  /** Returns the frame's size. */
  private static int roundTrip(List<Double> values) throws IOException {
    List<UnsafeRow> rows =
        Tables.project(
            SCHEMA,
            values.stream()
                .<InternalRow>map(value -> new GenericInternalRow(new Object[] {value}))
                .toList());
    byte[] frame = Frames.encode(FORMAT, Tables.of(SCHEMA, rows));
    Table decoded = Tables.empty(SCHEMA);
    Frames.decode(new ByteArrayInputStream(frame), decoded);
    Tables.assertHolds(decoded, SCHEMA, rows, "");
    return frame.length;
  }
}
