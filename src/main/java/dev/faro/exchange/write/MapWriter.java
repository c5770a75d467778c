package dev.faro.exchange.write;

import dev.faro.delivery.write.MapDelivery;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.shim.Scala;
import dev.faro.shim.WriteProcessor;
import java.io.IOException;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import scala.Product2;
import scala.collection.Iterator;

/**
 * The entry point of an exchange's map task, which writes the task's input to the backend and
 * returns its map status.
 */
public final class MapWriter extends WriteProcessor {
  private static final long serialVersionUID = 1L;

  private final ExchangeSpec spec;

  public MapWriter(ExchangeSpec spec) {
    this.spec = spec;
  }

  public ExchangeSpec spec() {
    return spec;
  }

  @Override
  protected MapStatus writeMap(Iterator<?> records, int shuffleId, int mapIndex, TaskContext task) {
    MapInput input = (MapInput) ((Product2<?, ?>) records.next())._2();
    ExchangeMetrics metrics = spec.metrics();
    MapDelivery delivery =
        ExecutorRuntime.of(SparkEnv.get())
            .newDelivery(shuffleId, spec.delivery(), mapIndex, task, metrics.writeReporter(task));
    try {
      MapDelivery.Result result =
          delivery.run(
              sender -> input.writeTo(new FrameCutter(spec, sender, mapIndex), spec, task));
      metrics.backpressureTime().add(result.blockedNanos());
      metrics.dataSize().add(result.winner().rowBytes());
      metrics.frames().add(result.winner().frames());
      return result.winner().status();
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }
}
