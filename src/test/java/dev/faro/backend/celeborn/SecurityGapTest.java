package dev.faro.backend.celeborn;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.SparkConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityGapTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "data",
        "rpc",
        "rpc_service",
        "rpc_app",
        "rpc_app_client",
        "rpc_app_lifecyclemanager"
      })
  void oneModuleWithoutTlsIsAGap(String module) {
    SparkConf conf =
        new SparkConf(false)
            .set("spark.network.crypto.enabled", "true")
            .set("spark.celeborn.ssl.enabled", "true");
    assertThat(CelebornSettings.gapForPlainData(conf)).isEmpty();

    conf.set("spark.celeborn.ssl." + module + ".enabled", "false");
    assertThat(CelebornSettings.gapForPlainData(conf).orElseThrow())
        .startsWith("spark.network.crypto.enabled is on");
  }
}
