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
public final class Eligibility {
  private Eligibility() {}

  /** Why no exchange of this application can go to the backend. */
  public static Optional<Objection> objection(ShuffleBackend backend, SparkConf conf) {
    return Backends.objectionToAll(conf)
        .map(Objection::encryptedAtRest)
        .or(
            () ->
                Backends.objection(backend, conf)
                    .map(why -> Objection.unsuitableBackend(backend.name(), why)));
  }

  static Optional<Objection> objection(
      ShuffleExchangeExec exchange, ShuffleBackend backend, SparkConf conf) {
    return objection(backend, conf)
        .or(
            () ->
                Routings.objection(exchange.outputPartitioning())
                    .map(Objection::unknownPartitioning))
        .or(() -> columnObjection(exchange).map(Objection::unknownType));
  }

  private static Optional<String> columnObjection(ShuffleExchangeExec exchange) {
    for (Attribute column : Scala.list(exchange.output())) {
      Optional<String> objection = ColumnTypes.objection(column.dataType());
      if (objection.isPresent()) {
        return Optional.of("column `" + column.name() + "` cannot be encoded: " + objection.get());
      }
    }
    return Optional.empty();
  }
}
