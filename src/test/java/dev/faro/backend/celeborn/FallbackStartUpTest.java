package dev.faro.backend.celeborn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.FaroShuffleManager;
import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code spark.faro.fallback=celeborn} requires of an application. */
class FallbackStartUpTest {
  private static final String MANAGER = "spark.shuffle.manager";
  private static final String EXECUTOR_CLASS_PATH = "spark.executor.extraClassPath";

  private final SparkConf conf =
      new SparkConf(false)
          .setMaster("local")
          .set(MANAGER, FaroShuffleManager.class.getName())
          .set("spark.faro.backend", "local")
          .set("spark.faro.fallback", "celeborn")
          .set(CelebornSettings.MASTERS, "127.0.0.1:9097");

  @ParameterizedTest
  @CsvSource({
    "spark.celeborn.master.endpoints, ''",
    "spark.io.encryption.enabled, true",
    "spark.authenticate, true",
    "spark.network.crypto.enabled, true",
    "spark.authenticate.enableSaslEncryption, true",
    "spark.ssl.rpc.enabled, true",
    "spark.celeborn.client.spark.shuffle.fallback.policy, AUTO",
    "spark.faro.celeborn.jars, client.jar"
  })
  void aSettingThatItCannotHonourIsRefused(String key, String value) {
    conf.set(key, value);
    assertThatThrownBy(() -> new FaroShuffleManager(conf, true))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(key, "spark.faro.fallback=sort");
  }

  @Test
  @NeedsCelebornClasses
  void executorsKeepTheManagerAndTheUserIsToldWhatTheyNeed() {
    conf.setMaster("local-cluster[1,1,1024]");
    try (LoggedWarnings warnings = new LoggedWarnings()) {
      new FaroShuffleManager(conf, true).stop();

      assertThat(warnings.messages()).singleElement().asString().contains(EXECUTOR_CLASS_PATH);
    }
    assertThat(conf.get(MANAGER)).isEqualTo(FaroShuffleManager.class.getName());
    assertThat(conf.get("spark.sql.adaptive.localShuffleReader.enabled")).isEqualTo("false");
  }
}
