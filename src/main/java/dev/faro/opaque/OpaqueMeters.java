package dev.faro.opaque;

import dev.faro.delivery.MapOutput;
import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.util.LongAccumulator;
import scala.Option;

/**
 * These accumulators count what the map tasks write for one shuffle of serialized records. Spark's
 * own task metrics do not name the shuffle, so the event log needs them to tell shuffles apart.
 */
public record OpaqueMeters(
    LongAccumulator mapTasks,
    LongAccumulator rows,
    LongAccumulator bytes,
    LongAccumulator frames,
    LongAccumulator sparkBytes)
    implements Serializable {

  public static OpaqueMeters register(SparkContext spark) {
    LongAccumulator mapTasks = new LongAccumulator();
    mapTasks.register(spark, Option.apply("Faro map tasks"), /* countFailedValues= */ true);
    return new OpaqueMeters(
        mapTasks,
        spark.longAccumulator("Faro records"),
        spark.longAccumulator("Faro bytes"),
        spark.longAccumulator("Faro opaque frames"),
        spark.longAccumulator("Faro estimate of the sort shuffle's bytes"));
  }

  void count(MapOutput output) {
    rows.add(output.rows());
    bytes.add(output.storedBytes());
    frames.add(output.frames());
  }
}
