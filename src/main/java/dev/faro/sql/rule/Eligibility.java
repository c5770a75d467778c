package dev.faro.sql.rule;

import dev.faro.column.ColumnTypes;
import dev.faro.config.Objection;
import dev.faro.delivery.Backends;
import dev.faro.partition.Routings;
import dev.faro.shim.Scala;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** Whether Faro can carry an exchange. */
final class Eligibility {
  private Eligibility() {}

  static Optional<Objection> objection(
      ShuffleExchangeExec exchange, ShuffleBackend backend, SparkConf conf) {
    return Backends.objection(backend, conf)
        .or(() -> Routings.objection(exchange.outputPartitioning()))
        .or(
            () ->
                Scala.list(exchange.output()).stream()
                    .flatMap(column -> objection(column).stream())
                    .findFirst());
  }

  private static Optional<Objection> objection(Attribute column) {
    return ColumnTypes.whyUnknown(column.dataType())
        .map(
            why ->
                new Objection(
                    "Faro cannot encode a column",
                    "column `" + column.name() + "` cannot be encoded: " + why,
                    "Drop the column before the exchange, or cast it to a plain type."));
  }
}
