package dev.faro.shim.sql;

import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** Before 4.3, no exchange is pipelined. */
public final class Pipelining {
  private Pipelining() {}

  public static boolean isPipelined(ShuffleExchangeExec exchange) {
    return false;
  }
}
