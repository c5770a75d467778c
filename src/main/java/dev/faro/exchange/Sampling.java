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
 * What map tasks measure only for the tab.
 *
 * @param columnBytes from a few tasks, the bytes that each column takes
 * @param bulkBytes if a join filter has thinned the rows, what Spark's shuffle would store of them
 *     in full blocks, which is the rate for the rows that were dropped
 */
public record Sampling(CollectionAccumulator<long[]> columnBytes, @Nullable SQLMetric bulkBytes)
    implements Serializable {
  private static final int SAMPLED_MAPS = 16;

  public static Sampling create(SparkContext spark, boolean filtered) {
    return new Sampling(
        spark.collectionAccumulator(),
        filtered ? SQLMetrics.createMetric(spark, "sort shuffle size in bulk") : null);
  }

  public static boolean coversColumnsOf(int mapIndex, int maps) {
    return mapIndex % (1 + (maps - 1) / SAMPLED_MAPS) == 0;
  }

  /** The accumulator of each {@link ShuffleMetric} that is among these, by its key. */
  public Map<String, Long> accumulatorIds() {
    return bulkBytes == null ? Map.of() : Map.of(ShuffleMetric.BULK_BYTES.key(), bulkBytes.id());
  }
}
