package dev.faro.exchange;

import dev.faro.metrics.ShuffleMetric;
import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * The accumulators for the size estimates that an exchange's map tasks make only for Faro's UI tab.
 *
 * @param columnBytes the stored bytes of each column, from a sample of the map tasks
 * @param bulkBytes null unless a runtime filter drops rows before the exchange. It is what Spark's
 *     shuffle would store for the remaining rows in full compression blocks, from which the tab
 *     estimates the size of the dropped rows.
 */
public record SizeEstimateAccumulators(
    CollectionAccumulator<long[]> columnBytes, @Nullable SQLMetric bulkBytes)
    implements Serializable {
  private static final int SAMPLED_MAPS = 16;

  public static SizeEstimateAccumulators create(SparkContext spark, boolean filtered) {
    return new SizeEstimateAccumulators(
        spark.collectionAccumulator(),
        filtered ? SQLMetrics.createMetric(spark, "sort shuffle size in bulk") : null);
  }

  /** Whether this map task is one of the sample that estimates its columns' sizes. */
  public static boolean coversColumnsOf(int mapIndex, int maps) {
    return mapIndex % (1 + (maps - 1) / SAMPLED_MAPS) == 0;
  }

  /**
   * Returns the accumulator id of each {@link ShuffleMetric} that this record holds, by metric key.
   */
  public Map<String, Long> accumulatorIds() {
    return bulkBytes == null ? Map.of() : Map.of(ShuffleMetric.BULK_BYTES.key(), bulkBytes.id());
  }
}
