package dev.faro.shim.sql;

import org.apache.spark.sql.internal.SQLConf;

/**
 * Tells whether a session wants row checksums, which Spark 4.1 and later compare to detect that a
 * rerun map task wrote different output.
 */
public final class RowChecksums {
  private RowChecksums() {}

  public static boolean areWanted(SQLConf session) {
    return session.shuffleOrderIndependentChecksumEnabled()
        || session.shuffleChecksumMismatchFullRetryEnabled();
  }
}
