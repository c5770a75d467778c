package dev.faro.sql.runtimefilter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("kernel")
class KeySetTest {
  private static final int MAX_KEYS = 4_000_000;
  private static final int SHARE_KIB = 32 << 10;

  private final Semaphore freeKib = new Semaphore(SHARE_KIB);

  /** The sizes cover exact sets and Bloom filters, both in the tasks and on the driver. */
  @ParameterizedTest
  @CsvSource({"1, 1", "100000, 7", "700000, 3", "1200000, 2", "3900000, 4"})
  void mergedSetsPassEveryKeyAndFewOthers(int keys, int maps) {
    int[] hashes = new Random(keys).ints(keys).toArray();
    KeySet driver = newSet(MAX_KEYS);
    for (int map = 0; map < maps; map++) {
      KeySet task = newSet(MAX_KEYS);
      task.add(0);
      for (int i = map; i < keys; i += maps) {
        // Every key comes twice in its map, and the first comes in every map.
        IntStream.of(hashes[i], hashes[0], hashes[i]).forEach(task::add);
      }
      driver.addAll(task.report());
      driver.addAll(task.report());
      task.abandon(NoFilterReason.NOT_COLLECTED);
    }
    assertThat(driver.reason()).isNull();
    assertThat(driver.count()).isCloseTo(keys, withinPercentage(1));
    BloomFilter filter = driver.toFilter();
    assertThat(IntStream.of(hashes).allMatch(filter::mightContain)).isTrue();
    assertThat(filter.mightContain(0)).isTrue();
    assertThat(new Random(-1).ints(100_000).filter(filter::mightContain).count()).isLessThan(800);
    assertThat(Long.BYTES * filter.words().length).isLessThanOrEqualTo(4 * keys + Long.BYTES);
    assertThat(SHARE_KIB - freeKib.availablePermits()).isBetween(1, 8 << 10);
    driver.abandon(NoFilterReason.NOT_COLLECTED);
    assertThat(freeKib.availablePermits()).isEqualTo(SHARE_KIB);
  }

  @Test
  void oneKeyTooManyEndsTheSetAndThoseThatItJoins() {
    KeySet task = newSet(10);
    IntStream.range(0, 1000).forEach(row -> task.add(1 + row % 10));
    assertThat(task.reason()).isNull();
    task.add(11);
    KeySet driver = newSet(MAX_KEYS);
    driver.add(1);
    driver.addAll(task.report());
    assertThat(driver.reason()).isEqualTo(NoFilterReason.TOO_MANY_KEYS);
    assertThat(freeKib.availablePermits()).isEqualTo(SHARE_KIB);
  }

  @Test
  void setsThatDoNotFitTheSharedMemoryGiveUp() {
    assertThat(
            IntStream.range(0, 5)
                .mapToObj(
                    seed -> {
                      KeySet set = newSet(MAX_KEYS);
                      new Random(seed).ints(600_000).forEach(set::add);
                      return set.reason();
                    }))
        .containsExactly(null, null, null, NoFilterReason.NO_MEMORY, NoFilterReason.NO_MEMORY);
    assertThat(freeKib.availablePermits()).isEqualTo(8 << 10);
  }

  private KeySet newSet(int limit) {
    return new KeySet(MAX_KEYS, limit, new KeyMemory(freeKib));
  }
}
