package dev.faro.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeapSizeTest {
  private static final long REGION = 1 << 20;

  @ParameterizedTest(name = "{0} bytes occupy {1}")
  @CsvSource({
    "0, 16",
    "1001, 1024",
    "262128, 262144",
    "262144, 349525",
    "350000, 524288",
    "530000, 1048576",
    "1048576, 2097152"
  })
  void anArrayOccupiesItsShareOfG1sRegions(long bytes, long occupied) {
    assertThat(HeapSize.ofArray(bytes, REGION)).isEqualTo(occupied);
  }

  @Test
  void otherCollectorsAddOnlyTheHeader() {
    assertThat(HeapSize.ofArray(530_000, 0)).isEqualTo(530_016);
  }
}
