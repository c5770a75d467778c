package dev.faro.cli;

import dev.faro.backend.storage.StorageBackend;
import dev.faro.config.Misspellings;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.delivery.Backends;
import dev.faro.spi.ShuffleBackend;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import scala.Tuple2;

/**
 * Runs the {@link Doctor} checks that Faro's settings are spelled correctly, have valid values and
 * turn Faro on.
 */
record SettingChecks(SparkConf conf, Findings findings) {
  private static final String MANAGER_KEY = "spark.shuffle.manager";
  private static final String MANAGER = "dev.faro.FaroShuffleManager";

  /**
   * Returns the backend, if an application could start with these settings. It also turns Faro on
   * in them, so that the later checks can run.
   */
  Optional<ShuffleBackend> run() {
    List<String> invalidValues = invalidValues();
    List<String> misspellings = Misspellings.warnings(Stream.of(conf.getAll()).map(Tuple2::_1));
    Stream.concat(invalidValues.stream(), misspellings.stream())
        .forEach(fault -> findings.fail("settings", fault));
    if (!invalidValues.isEmpty()) {
      return Optional.empty();
    } else if (misspellings.isEmpty()) {
      findings.pass("settings", "Every spark.faro key is known, and its value allowed");
    }
    findings.passes("shuffle manager", this::manager);
    conf.set(MANAGER_KEY, MANAGER).set(Settings.ENABLED.key(), "true");
    return backend();
  }

  private List<String> invalidValues() {
    List<String> invalidValues = new ArrayList<>();
    for (Setting<?> setting : Settings.all()) {
      try {
        setting.from(conf);
      } catch (IllegalArgumentException e) {
        invalidValues.add(Findings.firstLine(e));
      }
    }
    return invalidValues;
  }

  private String manager() {
    String manager = conf.get(MANAGER_KEY, "not set");
    if (!manager.equals(MANAGER)) {
      throw new IllegalStateException(
          "%s is %s. Add --conf %1$s=%s.".formatted(MANAGER_KEY, manager, MANAGER));
    } else if (!Settings.ENABLED.from(conf)) {
      throw new IllegalStateException(Settings.ENABLED.key() + " is false. Remove it.");
    }
    return MANAGER;
  }

  private Optional<ShuffleBackend> backend() {
    Setting.Source settings = Setting.Source.of(conf);
    try {
      ShuffleBackend backend = new Backends().select(settings, conf);
      findings.pass("backend", backend.name() + ", because " + Backends.explain(settings, conf));
      if (backend instanceof StorageBackend) {
        findings.pass(
            "storage",
            "A write, a ranged read and a delete worked under " + Settings.STORAGE_PATH.from(conf));
      }
      return Optional.of(backend);
    } catch (IllegalArgumentException e) {
      findings.fail("backend", Findings.firstLine(e));
      return Optional.empty();
    }
  }
}
