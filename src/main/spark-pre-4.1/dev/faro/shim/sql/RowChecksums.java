package dev.faro.shim.sql;

import org.apache.spark.sql.internal.SQLConf;

/** Before 4.1, Spark compares no checksums of rows. */
public final class RowChecksums {
  private RowChecksums() {}

  public static boolean areWanted(SQLConf session) {
    return false;
  }
}
