package dev.faro.encoding.packed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.ByteEntries;
import dev.faro.frame.CorruptFrameException;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("kernel")
class StringWriterTest {
  private static final int ROWS = 4000;
  private static final int KEYS = 250;
  private static final int KEY_BYTES = 40;

  static Stream<Named<IntFunction<String>>> repeats() {
    return Stream.of(
        Named.of("in turn", row -> key(row % KEYS)),
        Named.of("in runs", row -> key(row / (ROWS / KEYS))),
        Named.of("at random", row -> key(new SplittableRandom(row).nextInt(KEYS))),
        Named.of(
            "among nulls and empty strings",
            row -> row % 3 == 0 ? null : row % 7 == 0 ? "" : key(row % KEYS)));
  }

  @ParameterizedTest
  @MethodSource("repeats")
  void aFrameHoldsEachKeyOnceThoughItsBufferHasMany(IntFunction<String> keyAt)
      throws CorruptFrameException {
    int before = 2 * ByteEntries.MAX_SHARED;
    int bytes =
        PackedStrings.bytesOf(
            row -> row < before ? key(KEYS + row) : keyAt.apply(row - before),
            before,
            before + ROWS);

    assertThat(bytes).isLessThan(KEYS * KEY_BYTES + ROWS * 5 / 4);
  }

  @Test
  void nullsDoNotCountAsRepeats() throws CorruptFrameException {
    assertThat(PackedStrings.bytesOf(row -> row % 2 == 0 ? null : key(row), 0, ROWS))
        .isLessThan(ROWS / 2 * KEY_BYTES + ROWS / 8 + 16);
  }

  private static String key(int number) {
    return "tenant/region/department/customer-%06d".formatted(number);
  }
}
