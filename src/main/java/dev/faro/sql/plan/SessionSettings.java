package dev.faro.sql.plan;

import dev.faro.config.Setting;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.internal.SQLConf;

/** The settings of a query. */
public final class SessionSettings {
  private SessionSettings() {}

  /** The application's values stand where there is no session to have copied them. */
  public static Setting.Source of(SQLConf session, SparkConf application) {
    return key -> session.getConfString(key, application.get(key, null));
  }
}
