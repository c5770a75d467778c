package dev.faro.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapBudgetTest {
  /** Spark leaves 300 MiB, and 40% of the rest of the heap, to what it does not manage. */
  @ParameterizedTest(name = "in {0} MiB")
  @ValueSource(longs = {450, 1024, 4096, 65_536})
  void theBudgetsOutsideExecutionMemoryFitWhatSparkLeavesUnmanaged(long megabytes) {
    long heap = megabytes << 20;
    long outside =
        HeapBudget.totalOf(heap)
            - HeapBudget.WRITE_BUFFERS.bytesOf(heap)
            - HeapBudget.OPERATORS_WITH_OFF_HEAP.bytesOf(heap);

    assertThat(outside).isPositive().isLessThanOrEqualTo(heap / 4);
    assertThat(HeapBudget.totalOf(heap)).isLessThan(heap * 55 / 100);
  }
}
