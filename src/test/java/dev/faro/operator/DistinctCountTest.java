package dev.faro.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import org.junit.jupiter.api.Test;

class DistinctCountTest {
  @Test
  void theCountIsWithinAFewPercent() {
    DistinctCount count = new DistinctCount();
    for (int distinct = 1; distinct <= 1 << 22; distinct++) {
      count.add(Murmur3_x86_32.hashInt(distinct, 42));
      count.add(Murmur3_x86_32.hashInt(distinct / 2 + 1, 42));
      if (Integer.bitCount(distinct) == 1) {
        assertThat(count.estimate()).isCloseTo(distinct, withinPercentage(5));
      }
    }
  }
}
