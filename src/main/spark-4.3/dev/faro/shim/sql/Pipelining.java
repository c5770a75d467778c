package dev.faro.shim.sql;

import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/**
 * Tells whether an exchange is pipelined, which from Spark 4.3 means that its reducers read while
 * its maps still run.
 */
public final class Pipelining {
  private Pipelining() {}

  public static boolean isPipelined(ShuffleExchangeExec exchange) {
    return exchange.pipelined();
  }
}
