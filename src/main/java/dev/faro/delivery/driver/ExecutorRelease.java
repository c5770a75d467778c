package dev.faro.delivery.driver;

import java.util.function.IntPredicate;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.dynalloc.ExecutorMonitor;
import scala.Option;

/**
 * Lets dynamic allocation release executors whose map output is remote. Shuffle tracking keeps
 * every executor that ran a map task, so this listener tells it that a remote shuffle is cleaned as
 * soon as its map stage ends.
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
