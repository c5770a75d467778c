package dev.faro.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "64m",
        "64M",
        "64mb",
        "64MB",
        "65536k",
        "67108864",
        " 64m\t",
        "64 MB",
        "64MiB",
        "64Mi",
        "0.0625g",
        "64\u00a0MiB"
      })
  void readsSizesAsSparkDoes(String text) {
    assertThat(Settings.MAX_FRAME_SIZE.from(key -> text)).isEqualTo(64L << 20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2min", "2m", "120s", "120000ms", " 120S ", "2 min", "2.0m", "120000"})
  void readsTimesAsSparkDoes(String text) {
    assertThat(Settings.PROBE_TIMEOUT.from(key -> text)).isEqualTo(Duration.ofMinutes(2));
  }

  @Test
  void ignoresCaseAndStraySpaces() {
    assertThat(Settings.CODEC.from(key -> " ZSTD ")).isEqualTo(Codec.ZSTD);
    assertThat(Settings.ENCODING.from(key -> "Arrow")).isEqualTo(Encoding.ARROW);
    assertThat(Settings.STRICT.from(key -> "TRUE ")).isTrue();
    assertThat(Settings.BACKEND.from(key -> " Celeborn")).isEqualTo("celeborn");
    assertThat(Settings.BATCH_ROWS.from(key -> " 10 ")).isEqualTo(10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "64 megs | must be written as a number and a unit, such as 512k",
        "0,5g | must be written as a number and a unit",
        "65.536 | must be written as a number and a unit",
        "0.5g | must be a size from 1k to 256m",
        "-1m | must be a size from 1k to 256m",
        "99999999999999999999 | must be a size from 1k to 256m"
      })
  void aRefusalNamesItsCause(String text, String cause) {
    assertThatThrownBy(() -> Settings.MAX_FRAME_SIZE.from(key -> text)).hasMessageContaining(cause);
  }

  @Test
  void aNumberWithSeparatorsIsNotOutOfRange() {
    assertThatThrownBy(() -> Settings.BATCH_ROWS.from(key -> "4,096"))
        .hasMessageContaining("written in digits alone");
  }

  @Test
  void boundsAreAllowed() {
    assertThat(Settings.ZSTD_LEVEL.from(key -> "-7")).isEqualTo(-7);
    assertThat(Settings.ZSTD_LEVEL.from(key -> "22")).isEqualTo(22);
  }

  @Test
  void everyDefaultIsAllowed() {
    assertThat(Settings.all())
        .allSatisfy(setting -> assertThat(setting.from(new SparkConf(false))).isNotNull());
  }

  @ParameterizedTest
  @CsvSource({
    "spark.faro.enable, spark.faro.enabled",
    "spark.faro.codec, spark.faro.compression.codec",
    "spark.faro.write.buffersize, spark.faro.write.bufferSize",
    "spark.Faro.strict, spark.faro.strict",
    "spark.faro.bakend, spark.faro.backend"
  })
  void aMisspellingNamesTheNearestKey(String key, String nearest) {
    assertThat(Misspellings.warnings(Stream.of(key, nearest, "spark.faraway")))
        .singleElement()
        .asString()
        .startsWith(key + " ")
        .endsWith(" " + nearest + "?");
  }
}
