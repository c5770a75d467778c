package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.FaroShuffleManager;
import dev.faro.testing.s3.S3Server;
import java.nio.file.Path;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("s3")
class SetupCheckTest {
  private static final String PATH = "spark.faro.storage.path";

  private final SparkConf conf =
      new SparkConf(false).setMaster("local").set("spark.faro.backend", "storage");

  @ParameterizedTest
  @CsvSource({
    "'', spark.faro.storage.path is not set",
    "bucket/shuffle, which is not a whole path",
    "nowhere://bucket/shuffle, its connector is missing",
    "s3a://key:sesame/more@bucket/shuffle, holds a password"
  })
  void aPathThatCannotWorkStopsStartUp(String path, String message) {
    conf.set(PATH, path);
    assertRefused(message);
  }

  @Test
  void aMissingConnectorNamesItsPackage() {
    conf.set(PATH, "s3a://bucket/shuffle").set("spark.hadoop.fs.s3a.impl", "not.on.the.ClassPath");
    assertRefused(
        "--packages org.apache.hadoop:hadoop-aws:"
            + org.apache.hadoop.util.VersionInfo.getVersion());
  }

  @Test
  void aFolderMayBeNewAndHaveAnyName(@TempDir Path parent) {
    Path folder = parent.resolve("my shuffle: é %20");
    new StorageBackend().checkSetup(conf.set(PATH, " " + folder + "/ "));
    assertThat(folder).isEmptyDirectory();
  }

  @S3Server.Needed
  @ParameterizedTest
  @CsvSource({
    "spark.hadoop.fs.s3a.secret.key, sesame, its credentials are missing or were refused",
    "spark.hadoop.fs.s3a.access.key, '', its credentials are missing or were refused",
    "spark.faro.storage.path, s3a://mistyped/shuffle, its bucket does not exist"
  })
  void aStoreThatRefusesStopsStartUp(String key, String value, String message) {
    S3Server.shared().sparkSettings().forEach(conf::set);
    conf.set(key, value);
    assertRefused(message);
  }

  private void assertRefused(String message) {
    assertThatThrownBy(() -> new FaroShuffleManager(conf, true))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("sesame");
  }
}
