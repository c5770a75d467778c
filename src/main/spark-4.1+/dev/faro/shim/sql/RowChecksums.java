package dev.faro.shim.sql;

import org.apache.spark.sql.internal.SQLConf;

/** From 4.1, Spark can compare checksums of rows to find maps whose rerun gave other output. */
public final class RowChecksums {
  private RowChecksums() {}

  public static boolean areWanted(SQLConf session) {
    return session.shuffleOrderIndependentChecksumEnabled()
        || session.shuffleChecksumMismatchFullRetryEnabled();
  }
}
