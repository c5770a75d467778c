package dev.faro.shim.sql;

import org.apache.spark.sql.internal.SQLConf;

/** Tells whether a session wants row checksums, which is never, since Spark has none before 4.1. */
public final class RowChecksums {
  private RowChecksums() {}

  public static boolean areWanted(SQLConf session) {
    return false;
  }
}
