package dev.faro.sql.exchange;

import dev.faro.column.ColumnTypes;
import dev.faro.config.FallbackReason;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.runtime.FallbackPolicy;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.types.StructType;

/**
 * Leaves an exchange to Spark if it has more columns than {@code spark.faro.cost.maxColumns}. This
 * uses no statistics, because those change between AQE's planning passes.
 */
public final class ColumnLimit {
  private ColumnLimit() {}

  public static Optional<FallbackReason> fallbackReason(
      StructType schema, ShuffleBackend backend, Setting.Source settings, SparkConf conf) {
    if (!new FallbackPolicy(conf).mayFallBackForSpeed(backend)) {
      return Optional.empty();
    }
    // Spark converts such wide data to rows on both sides of the exchange anyway, and its shuffle
    // copies each row in one piece.
    int columns = ColumnTypes.leaves(schema);
    int limit = Settings.MAX_COLUMNS.from(settings);
    String key = Settings.MAX_COLUMNS.key();
    return columns > limit
        ? Optional.of(
            new FallbackReason(
                "The rows have too many columns",
                "its %d columns are over the limit (%s is %d)".formatted(columns, key, limit),
                "Select fewer columns, or raise %s.".formatted(key)))
        : Optional.empty();
  }
}
