package dev.faro.backend.celeborn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalFallbackSettingsTest {
  private final SparkConf conf = new SparkConf(false);

  @ParameterizedTest
  @CsvSource({
    "client.spark.shuffle.fallback.policy, ' always '",
    "client.spark.shuffle.forceFallback.enabled, TRUE",
    "shuffle.forceFallback.enabled, true",
    "client.spark.shuffle.fallback.numPartitionsThreshold, 200",
    "shuffle.forceFallback.numPartitionsThreshold, 200"
  })
  void aSettingThatDemandsLocalFilesIsNamed(String name, String value) {
    assertThat(new LocalFallbackSettings(conf).demandsLocal(200)).isEmpty();
    conf.set("spark.celeborn." + name, value);
    assertThat(new LocalFallbackSettings(conf).demandsLocal(200).orElseThrow()).contains(name);
  }

  @Test
  void neverOutranksTheOlderSwitchAndFewPartitionsStay() {
    conf.set(LocalFallbackSettings.KEY, "NEVER")
        .set("spark.celeborn.client.spark.shuffle.forceFallback.enabled", "true")
        .set("spark.celeborn.client.spark.shuffle.fallback.numPartitionsThreshold", "200");

    assertThat(new LocalFallbackSettings(conf).demandsLocal(199)).isEmpty();
    assertThat(new LocalFallbackSettings(conf).forbidsLocal()).isPresent();
  }

  @ParameterizedTest
  @CsvSource({"policy, sometimes, ALWAYS", "numPartitionsThreshold, 1k, a whole number"})
  void aBadValueIsRefusedAtStartUp(String name, String value, String remedy) {
    conf.set(CelebornSettings.MASTERS, "127.0.0.1:9097")
        .set("spark.celeborn.client.spark.shuffle.fallback." + name, value);

    assertThatThrownBy(() -> new CelebornBackend().checkSetup(conf))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(name, value, remedy);
  }
}
