package dev.faro.encoding.packed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.frame.ByteSink;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import java.util.Arrays;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("kernel")
class IntegerPackerTest {
  private static final int BLOCK = IntegerPacker.BLOCK;
  private static final int[] COUNTS = {
    0, 1, 2, 11, 12, 13, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK, 2 * BLOCK + 1
  };
  private static final int OFFSET = 3;

  static Stream<Named<IntToLongFunction>> shapes() {
    return Stream.of(
        Named.of("all lowest", i -> Long.MIN_VALUE),
        Named.of("all highest", i -> Long.MAX_VALUE),
        Named.of("both extremes", i -> i % 2 == 0 ? Long.MIN_VALUE : Long.MAX_VALUE),
        Named.of("a range of 2^63", i -> i % 2 == 0 ? Long.MIN_VALUE : 0),
        Named.of("a range of 2^63 - 1", i -> i % 2 == 0 ? Long.MAX_VALUE : 0),
        Named.of("rising past the highest", i -> Long.MAX_VALUE - 500 + i),
        Named.of("falling past the lowest", i -> Long.MIN_VALUE + 500 - i),
        Named.of("steps that overflow", i -> i * (Long.MAX_VALUE / 7)),
        Named.of("uneven steps", i -> 1000L * i + i % 3),
        Named.of("sorted only at first", i -> i < 20 ? i : -31L * i % 17),
        Named.of("an odd stride", i -> -5 + 999_983L * (i * 7 % 13)),
        Named.of("a stride of 2^60", i -> (i * 5L % 8) << 60),
        Named.of(
            "a stride that one value breaks", i -> 100L * (i * 7 % 13) + (i == BLOCK - 2 ? 1 : 0)),
        Named.of("runs of wide values", i -> scrambled(i / 40)),
        Named.of("uneven runs", i -> scrambled((int) Math.sqrt(i))),
        Named.of("runs that rise", i -> i / 100),
        Named.of("a run, then none", i -> scrambled(Math.max(i, 9))),
        Named.of("few wide values", i -> scrambled(i * 7 % 50)),
        Named.of("few wide values, then many", i -> scrambled(i % BLOCK < 150 ? i % 5 : i)),
        Named.of("one outlier", i -> i == BLOCK - 1 ? Long.MIN_VALUE : 4));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void keepsValuesAroundBlockBoundaries(IntToLongFunction shape) throws CorruptFrameException {
    for (int count : COUNTS) {
      assertSurvives(IntStream.range(0, count).mapToLong(shape).toArray(), count + " values");
    }
  }

  @Test
  void keepsValuesOfEveryWidth() throws CorruptFrameException {
    for (int width = 1; width <= Long.SIZE; width++) {
      int shift = Long.SIZE - width;
      assertSurvives(
          new Random(width).longs(BLOCK + 9).map(value -> value >> shift).toArray(),
          width + " bits");
    }
  }

  @Test
  void spendsNoBitsOnWhatABlockShares() {
    int header = 24;
    assertThat(packedBytes(i -> Long.MIN_VALUE)).isLessThan(header);
    assertThat(packedBytes(i -> 1_700_000_000L + 60L * i)).isLessThan(header);
    assertThat(packedBytes(i -> 1_700_000_000L + 86_400L * (i * 7 % 16)))
        .isLessThan(header + BLOCK / 2);
  }

  @Test
  void storesAValueOnceHoweverItRepeats() {
    int header = 48;
    assertThat(packedBytes(i -> scrambled(i / 32))).isLessThan(header + 32 * Long.BYTES);
    assertThat(packedBytes(i -> scrambled(i % 16)))
        .isLessThan(header + 16 * Long.BYTES + BLOCK / 2);
    assertThat(packedBytes(i -> scrambled(i % 256))).isLessThan(header + 256 * Long.BYTES + BLOCK);
    assertThat(packedBytes(IntegerPackerTest::scrambled)).isLessThan(header + BLOCK * Long.BYTES);
  }

  private static long scrambled(int seed) {
    return new SplittableRandom(seed).nextLong();
  }

  private static int packedBytes(IntToLongFunction shape) {
    ByteSink out = new ByteSink();
    new IntegerPacker(out)
        .pack(IntStream.range(0, BLOCK).mapToLong(shape).toArray(), 0, BLOCK, null, 0);
    return out.length();
  }

  private static void assertSurvives(long[] values, String what) throws CorruptFrameException {
    for (int gap = 0; gap <= 2; gap++) {
      // Nulls between the values leave the blocks as they are, and move their boundaries.
      int count = values.length * (gap + 1);
      long[] longs = new long[OFFSET + count];
      byte[] nulls = gap == 0 ? null : new byte[OFFSET + count];
      for (int i = 0; i < count; i++) {
        if (i % (gap + 1) == gap / 2) {
          longs[OFFSET + i] = values[i / (gap + 1)];
        } else {
          nulls[OFFSET + i] = 1;
        }
      }
      int[] ints = LongStream.of(longs).mapToInt(value -> (int) value).toArray();
      ByteSink out = new ByteSink();
      IntegerPacker packer = new IntegerPacker(out);
      packer.pack(longs, OFFSET, count, nulls, OFFSET);
      packer.pack(ints, OFFSET, count, nulls, OFFSET);

      long[] readLongs = new long[longs.length];
      int[] readInts = new int[ints.length];
      Arrays.fill(readLongs, OFFSET, longs.length, 77);
      Arrays.fill(readInts, OFFSET, ints.length, 77);
      ByteSource in = new ByteSource(out.bytes(), 0, out.length());
      IntegerUnpacker unpacker = new IntegerUnpacker();
      unpacker.unpack(in, readLongs, OFFSET, count, values.length, nulls);
      unpacker.unpack(in, readInts, OFFSET, count, values.length, nulls, OFFSET);
      assertThat(readLongs).as("%s, gap %d", what, gap).isEqualTo(longs);
      assertThat(readInts).as("%s, gap %d", what, gap).isEqualTo(ints);
      assertThat(in.remaining()).isZero();
    }
  }
}
