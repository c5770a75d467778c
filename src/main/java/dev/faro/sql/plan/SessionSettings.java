package dev.faro.sql.plan;

import dev.faro.config.Setting;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.internal.SQLConf;

/** Reads Faro's settings for a query from its session's {@code SQLConf}. */
public final class SessionSettings {
  private SessionSettings() {}

  /**
   * A key that the session lacks has the value that it has in the application's {@code SparkConf}.
   */
  public static Setting.Source of(SQLConf session, SparkConf application) {
    return key -> session.getConfString(key, application.get(key, null));
  }
}
