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

/**
 * Builds {@link FaroEvent}s and posts them to Spark's listener bus from the thread that runs a
 * query.
 */
public final class Events {
  private static final int MAX_TEXT_LENGTH = 500;

  private Events() {}

  public static @Nullable Long executionId(SparkContext spark) {
    String id = spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    return id == null ? null : Long.valueOf(id);
  }

  /**
   * Returns a shuffle's accumulator ids by metric key, together with those that count object store
   * requests, if it has any.
   */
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

  /** Posts that a planned exchange has fallen back, and so will not use Faro's columnar shuffle. */
  public static void postFallback(
      SparkContext spark, SparkPlan node, FallbackReason fallback, boolean leftToSpark) {
    SQLConf session = SQLConf.get();
    post(
        spark,
        session,
        fallback,
        leftToSpark,
        digestOf(node.simpleString(session.maxToStringFields())),
        null);
  }

  /** Posts that the shuffle of an RDD has fallen back to Spark's shuffle, or to another backend. */
  public static void postFallback(
      RDD<?> input, SQLConf session, FallbackReason fallback, boolean leftToSpark) {
    post(input.context(), session, fallback, leftToSpark, null, input.id());
  }

  /**
   * Hashes an exchange's line in a plan without its plan id, so that copies of the node have the
   * same digest.
   */
  public static int digestOf(String line) {
    return line.replaceFirst("\\[plan_id=\\d+]$", "").hashCode();
  }

  private static void post(
      SparkContext spark,
      SQLConf session,
      FallbackReason fallback,
      boolean leftToSpark,
      @Nullable Integer node,
      @Nullable Integer mapRddId) {
    spark
        .listenerBus()
        .post(
            new FaroEvent.FellBack(
                FaroEvent.FORMAT_VERSION,
                executionId(spark),
                fallback.reason(),
                planText(fallback.detail(), session),
                fallback.remedy(),
                leftToSpark,
                node,
                mapRddId));
  }

  /** Redacts text from a plan as Spark does in its own events, and truncates it. */
  public static String planText(String text, SQLConf session) {
    return shortened(Utils.redact(session.stringRedactionPattern(), text));
  }

  public static String shortened(String text) {
    return text.codePointCount(0, text.length()) <= MAX_TEXT_LENGTH
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_TEXT_LENGTH)) + "…";
  }
}
