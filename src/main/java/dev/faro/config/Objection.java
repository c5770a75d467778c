package dev.faro.config;

import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent;
import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Why an exchange does not go where the settings ask, and what to do about it.
 *
 * @param reason a heading for all that share the remedy
 * @param detail completes the sentence "It falls back because"
 */
public record Objection(String reason, String detail, String remedy) implements Serializable {
  public static Objection turnedOff() {
    String key = Settings.ENABLED.key();
    return new Objection(
        "Faro was turned off", key + " is false", "Remove %s, or set it to true.".formatted(key));
  }

  public static Objection encryptedAtRest(String detail) {
    return new Objection(
        "Shuffle files must be encrypted",
        detail,
        "Leave it so, unless the disks are encrypted by other means and the setting can go.");
  }

  public static Objection unsuitableBackend(String backend, String detail) {
    return new Objection(
        "The %s backend cannot honour a setting of Spark's".formatted(backend),
        detail,
        "Change the setting that is named, or choose another %s."
            .formatted(Settings.BACKEND.key()));
  }

  public static Objection unknownPartitioning(String detail) {
    return new Objection(
        "Faro does not know the partitioning",
        detail,
        "Nothing needs doing: the answer is the same, without Faro's savings.");
  }

  public static Objection unknownType(String detail) {
    return new Objection(
        "Faro cannot encode a column",
        detail,
        "Drop the column before the exchange, or cast it to a plain type.");
  }

  public static Objection tooWide(String detail) {
    return new Objection(
        "The rows have too many columns",
        detail,
        "Select fewer columns, or raise %s if bytes matter more than CPU."
            .formatted(Settings.MAX_COLUMNS.key()));
  }

  public static Objection outage(String backend, String detail) {
    return new Objection(
        "The %s backend was unavailable, so Faro used local files".formatted(backend),
        detail,
        "Check the service and its address. If it is only slow to answer, raise %s."
            .formatted(Settings.PROBE_TIMEOUT.key()));
  }

  public static Objection ruledOut(String backend, String detail) {
    return new Objection(
        "A setting ruled the %s backend out, so Faro used local files".formatted(backend),
        detail,
        "Change the setting that is named, unless that is what it is for.");
  }

  public void post(SparkContext spark, SQLConf session, boolean leftToSpark) {
    spark
        .listenerBus()
        .post(
            new FaroEvent.FellBack(
                FaroEvent.FORMAT_VERSION,
                Events.executionId(spark),
                reason,
                Events.planText(detail, session),
                remedy,
                leftToSpark));
  }
}
