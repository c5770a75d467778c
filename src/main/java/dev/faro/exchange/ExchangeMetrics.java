package dev.faro.exchange;

import dev.faro.metrics.ShuffleMetric;
import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter;
import scala.Tuple2;
import scala.collection.immutable.Map;

/**
 * The SQL metrics of one Faro exchange: those of Spark's {@code ShuffleExchangeExec}, under the
 * same keys, and Faro's own.
 */
public record ExchangeMetrics(Map<String, SQLMetric> all) implements Serializable {
  /** A row of more is counted, so that the next stage can be planned for it. */
  public static final int LARGE_ROW_BYTES = 8 << 20;

  private static final String PARTITIONS = "numPartitions";
  private static final String LARGE_ROWS = "largeRows";
  private static final String UNSAMPLED_COLUMNS = "unsampledColumns";
  private static final String UNSORTED_MAPS = "unsortedMaps";

  public static ExchangeMetrics create(SparkContext spark) {
    LinkedHashMap<String, SQLMetric> all = new LinkedHashMap<>();
    all.put(ShuffleMetric.ROW_BYTES.key(), SQLMetrics.createSizeMetric(spark, "data size", -1));
    all.put(
        ShuffleMetric.SPARK_BYTES.key(),
        SQLMetrics.createSizeMetric(spark, "estimated sort shuffle size", -1));
    all.put(PARTITIONS, SQLMetrics.createMetric(spark, "number of partitions"));
    all.put(ShuffleMetric.FRAMES.key(), SQLMetrics.createMetric(spark, "frames written"));
    all.put(LARGE_ROWS, SQLMetrics.createMetric(spark, "rows of over 8 MiB"));
    all.put(
        ShuffleMetric.ENCODE_NANOS.key(),
        SQLMetrics.createNanoTimingMetric(spark, "encode time", -1));
    all.put(
        ShuffleMetric.DECODE_NANOS.key(),
        SQLMetrics.createNanoTimingMetric(spark, "decode time", -1));
    all.put(
        ShuffleMetric.BACKPRESSURE_NANOS.key(),
        SQLMetrics.createNanoTimingMetric(spark, "backpressure time", -1));
    addAll(all, SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(spark));
    addAll(all, SQLShuffleReadMetricsReporter.createShuffleReadMetrics(spark));
    return new ExchangeMetrics(Scala.map(all));
  }

  /** Adds the metric that only a range exchange has. */
  public ExchangeMetrics withUnsampledColumns(SparkContext spark) {
    return with(UNSAMPLED_COLUMNS, SQLMetrics.createMetric(spark, "columns that sampling skipped"));
  }

  /** Adds the metric that only a round robin without a sort has. */
  public ExchangeMetrics withUnsortedMaps(SparkContext spark) {
    return with(UNSORTED_MAPS, SQLMetrics.createMetric(spark, "map tasks without a sort"));
  }

  /** Sets a metric that the driver knows, and shows it in the SQL tab. */
  public static void post(SparkContext spark, SQLMetric metric, long value) {
    metric.set(value);
    SQLMetrics.postDriverMetricUpdates(
        spark, spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()), Scala.seq(List.of(metric)));
  }

  /** Returns a reporter that updates both the task's metrics and this exchange's SQL metrics. */
  public ShuffleWriteMetricsReporter writeReporter(TaskContext task) {
    return new SQLShuffleWriteMetricsReporter(task.taskMetrics().shuffleWriteMetrics(), all);
  }

  /** Returns a reporter that updates both the task's metrics and this exchange's SQL metrics. */
  public ShuffleReadMetricsReporter readReporter(TaskContext task) {
    return new SQLShuffleReadMetricsReporter(
        task.taskMetrics().createTempShuffleReadMetrics(), all);
  }

  /**
   * Returns the metric of the rows' size as {@code UnsafeRow}s, which is the size that AQE plans
   * by.
   */
  public SQLMetric dataSize() {
    return all.apply(ShuffleMetric.ROW_BYTES.key());
  }

  public SQLMetric sparkBytes() {
    return all.apply(ShuffleMetric.SPARK_BYTES.key());
  }

  public SQLMetric partitions() {
    return all.apply(PARTITIONS);
  }

  public SQLMetric frames() {
    return all.apply(ShuffleMetric.FRAMES.key());
  }

  public SQLMetric largeRows() {
    return all.apply(LARGE_ROWS);
  }

  public SQLMetric unsampledColumns() {
    return all.apply(UNSAMPLED_COLUMNS);
  }

  public Optional<SQLMetric> unsortedMaps() {
    return Scala.optional(all.get(UNSORTED_MAPS));
  }

  public SQLMetric encodeTime() {
    return all.apply(ShuffleMetric.ENCODE_NANOS.key());
  }

  public SQLMetric decodeTime() {
    return all.apply(ShuffleMetric.DECODE_NANOS.key());
  }

  public SQLMetric backpressureTime() {
    return all.apply(ShuffleMetric.BACKPRESSURE_NANOS.key());
  }

  /**
   * Returns the accumulator id of each {@link ShuffleMetric} that this record holds, by metric key.
   */
  public java.util.Map<String, Long> accumulatorIds() {
    return Stream.of(ShuffleMetric.values())
        .filter(metric -> all.contains(metric.key()))
        .collect(Collectors.toMap(ShuffleMetric::key, metric -> all.apply(metric.key()).id()));
  }

  private ExchangeMetrics with(String key, SQLMetric metric) {
    java.util.Map<String, SQLMetric> more = new LinkedHashMap<>();
    addAll(more, all);
    more.put(key, metric);
    return new ExchangeMetrics(Scala.map(more));
  }

  private static void addAll(java.util.Map<String, SQLMetric> all, Map<String, SQLMetric> more) {
    for (Tuple2<String, SQLMetric> metric : Scala.list(more)) {
      all.put(metric._1(), metric._2());
    }
  }
}
