package dev.faro.metrics;

import dev.faro.config.FallbackReason;
import dev.faro.delivery.RequestMeters;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** Helps the thread that runs a query to post {@link FaroEvent}s. */
public final class Events {
  private static final int MAX_TEXT_LENGTH = 500;

  private Events() {}

  public static @Nullable Long executionId(SparkContext spark) {
    String id = spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    return id == null ? null : Long.valueOf(id);
  }

  /** A shuffle's accumulators, by their keys, with those of its requests if it makes any. */
  public static Map<String, Long> withRequests(
      Map<String, Long> accumulators, @Nullable RequestMeters requests) {
    Map<String, Long> all = new HashMap<>(accumulators);
    if (requests != null) {
      all.put(ShuffleMetric.PUTS.key(), requests.puts().id());
      all.put(ShuffleMetric.GETS.key(), requests.gets().id());
      all.put(ShuffleMetric.BYTES_PUT.key(), requests.bytesPut().id());
      all.put(ShuffleMetric.BYTES_GOT.key(), requests.bytesGot().id());
    }
    return all;
  }

  /** Says that a planned exchange is not carried as columns. */
  public static void postFallback(
      SparkContext spark, SparkPlan node, FallbackReason objection, boolean leftToSpark) {
    SQLConf session = SQLConf.get();
    post(
        spark,
        session,
        objection,
        leftToSpark,
        digestOf(node.simpleString(session.maxToStringFields())),
        null);
  }

  /** Says that the shuffle of an RDD goes to Spark's shuffle, or else to another backend. */
  public static void postFallback(
      RDD<?> input, SQLConf session, FallbackReason objection, boolean leftToSpark) {
    post(input.context(), session, objection, leftToSpark, null, input.id());
  }

  /** What an exchange's line in a plan has in common with those of its copies. */
  public static int digestOf(String line) {
    return line.replaceFirst("\\[plan_id=\\d+]$", "").hashCode();
  }

  private static void post(
      SparkContext spark,
      SQLConf session,
      FallbackReason objection,
      boolean leftToSpark,
      @Nullable Integer node,
      @Nullable Integer mapRddId) {
    spark
        .listenerBus()
        .post(
            new FaroEvent.FellBack(
                FaroEvent.FORMAT_VERSION,
                executionId(spark),
                objection.reason(),
                planText(objection.detail(), session),
                objection.remedy(),
                leftToSpark,
                node,
                mapRddId));
  }

  /** Text from a plan, hidden as Spark hides it in its own events, and of bounded length. */
  public static String planText(String text, SQLConf session) {
    return shortened(Utils.redact(session.stringRedactionPattern(), text));
  }

  public static String shortened(String text) {
    return text.codePointCount(0, text.length()) <= MAX_TEXT_LENGTH
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_TEXT_LENGTH)) + "…";
  }
}
