package dev.faro.shim.sql;

import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** From 4.3, an exchange may feed its consumers as it runs. */
public final class Pipelining {
  private Pipelining() {}

  public static boolean isPipelined(ShuffleExchangeExec exchange) {
    return exchange.pipelined();
  }
}
