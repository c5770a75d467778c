package dev.faro.sql;

import dev.faro.config.Misspellings;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.util.Warnings;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.command.SetCommand;
import org.apache.spark.sql.internal.SQLConf;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * An analyzer check that warns about session settings that are misspelled or that have no effect.
 */
public final class CheckSettings extends AbstractFunction1<LogicalPlan, BoxedUnit> {
  /** Faro reads the settings of remote shuffle services only when the application starts. */
  private static final List<String> SERVICE_PREFIXES = List.of("spark.celeborn.", "spark.rss.");

  private final SparkConf application;
  private final Warnings warnings;

  public CheckSettings(SparkConf application, Warnings warnings) {
    this.application = application;
    this.warnings = warnings;
  }

  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    Scala.list(SQLConf.get().getAllConfs()).forEach(setting -> check(setting._1(), setting._2()));
    if (plan instanceof SetCommand set && set.kv().isDefined() && set.kv().get()._2().isDefined()) {
      check(set.kv().get()._1(), set.kv().get()._2().get());
    }
    return BoxedUnit.UNIT;
  }

  /**
   * A warning never holds the value, which may be a secret. The application's own settings were
   * checked at start-up.
   */
  private void check(String key, String value) {
    if (key.startsWith("spark.sql.") || value.equals(application.get(key, null))) {
      return;
    }
    Misspellings.warnings(Stream.of(key)).forEach(warnings::warn);
    boolean fixed =
        SERVICE_PREFIXES.stream().anyMatch(key::startsWith)
            || Settings.all().stream()
                .anyMatch(
                    known -> known.key().equals(key) && known.scope() == Setting.Scope.APPLICATION);
    if (fixed) {
      warnings.warn(
          key
              + " is read when the application starts, so setting it in a session has no effect. Give it with --conf, or in spark-defaults.conf.");
    }
  }
}
