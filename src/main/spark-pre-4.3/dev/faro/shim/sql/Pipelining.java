package dev.faro.shim.sql;

import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/**
 * Tells whether an exchange is pipelined, which is never, since Spark has no pipelined shuffle
 * before 4.3.
 */
public final class Pipelining {
  private Pipelining() {}

  public static boolean isPipelined(ShuffleExchangeExec exchange) {
    return false;
  }
}
