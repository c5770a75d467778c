package dev.faro.sql.rule;

import dev.faro.column.ColumnTypes;
import dev.faro.config.Fallback;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.types.StructType;

/**
 * Finds exchanges that Spark's sort shuffle moves faster. It looks at no statistics, which change
 * between AQE's planning passes.
 */
final class CostRule {
  private CostRule() {}

  static Optional<String> objection(
      StructType schema, ShuffleBackend backend, Setting.Source settings, SparkConf conf) {
    // Output in a service outlives its executor, which is worth more than speed.
    boolean likeForLike =
        backend.storage() == ShuffleBackend.Storage.EXECUTOR
            && Settings.FALLBACK.from(conf) == Fallback.SORT;
    if (!likeForLike) {
      return Optional.empty();
    }
    // Spark makes such wide data into rows on both sides, and copies a row whole.
    int columns = ColumnTypes.leaves(schema);
    int limit = Settings.MAX_COLUMNS.from(settings);
    return columns > limit
        ? Optional.of(
            "its %d columns are quicker to move as rows (%s is %d)"
                .formatted(columns, Settings.MAX_COLUMNS.key(), limit))
        : Optional.empty();
  }
}
