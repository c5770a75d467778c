package dev.faro.sql.exchange;

import dev.faro.column.ColumnTypes;
import dev.faro.config.FallbackReason;
import dev.faro.delivery.Backends;
import dev.faro.partition.Routings;
import dev.faro.shim.Scala;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/**
 * Finds the reason, if any, why Faro cannot carry an exchange: its backend, its partitioning or a
 * column's type.
 */
final class ExchangeSupport {
  private ExchangeSupport() {}

  static Optional<FallbackReason> fallbackReason(
      ShuffleExchangeExec exchange, ShuffleBackend backend, SparkConf conf) {
    return Backends.fallbackReason(backend, conf)
        .or(() -> Routings.fallbackReason(exchange.outputPartitioning()))
        .or(
            () ->
                Scala.list(exchange.output()).stream()
                    .flatMap(column -> fallbackReason(column).stream())
                    .findFirst());
  }

  private static Optional<FallbackReason> fallbackReason(Attribute column) {
    return ColumnTypes.whyUnknown(column.dataType())
        .map(
            why ->
                new FallbackReason(
                    "Faro cannot encode a column",
                    "column `" + column.name() + "` cannot be encoded: " + why,
                    "Drop the column before the exchange, or cast it to a plain type."));
  }
}
