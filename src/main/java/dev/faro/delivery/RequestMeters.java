package dev.faro.delivery;

import dev.faro.spi.Requests;
import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.util.LongAccumulator;
import scala.Option;

/**
 * These accumulators count a shuffle's requests to an object store. They include failed tasks,
 * whose requests are billed too.
 */
public record RequestMeters(
    LongAccumulator puts, LongAccumulator gets, LongAccumulator bytesPut, LongAccumulator bytesGot)
    implements Serializable {

  public static RequestMeters register(SparkContext spark) {
    return new RequestMeters(
        meter(spark, "PUTs"),
        meter(spark, "GETs"),
        meter(spark, "bytes put"),
        meter(spark, "bytes got"));
  }

  public synchronized void add(Requests made) {
    puts.add(made.puts());
    gets.add(made.gets());
    bytesPut.add(made.bytesPut());
    bytesGot.add(made.bytesGot());
  }

  private static LongAccumulator meter(SparkContext spark, String name) {
    LongAccumulator meter = new LongAccumulator();
    meter.register(spark, Option.apply("Faro " + name), /* countFailedValues= */ true);
    return meter;
  }
}
