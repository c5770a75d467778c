package dev.faro.delivery.driver;

import java.util.function.IntPredicate;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.dynalloc.ExecutorMonitor;
import scala.Option;

/**
 * Lets dynamic allocation release executors whose output is in a service. Shuffle tracking pins
 * every executor that ran a map task, so it is told that such a shuffle is gone once its stage
 * ends.
 */
public final class ExecutorRelease extends SparkListener {
  private final ExecutorMonitor monitor;
  private final IntPredicate isRemote;

  private ExecutorRelease(ExecutorMonitor monitor, IntPredicate isRemote) {
    this.monitor = monitor;
    this.isRemote = isRemote;
  }

  public static void install(SparkContext spark, IntPredicate isRemote) {
    if (spark.executorAllocationManager().isDefined()) {
      ExecutorMonitor monitor = spark.executorAllocationManager().get().executorMonitor();
      spark.listenerBus().addToManagementQueue(new ExecutorRelease(monitor, isRemote));
    }
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    Option<Object> shuffleId = event.stageInfo().shuffleDepId();
    if (shuffleId.isDefined() && isRemote.test((Integer) shuffleId.get())) {
      monitor.shuffleCleaned((Integer) shuffleId.get());
    }
  }
}
