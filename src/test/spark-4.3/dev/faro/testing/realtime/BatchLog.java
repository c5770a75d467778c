package dev.faro.testing.realtime;

import dev.faro.pipelined.Probe;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.faults.Wait;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/** What carried the batches that succeeded while this was open, and what their tasks did. */
public final class BatchLog extends SparkListener implements AutoCloseable {
  public final Set<String> carriers = ConcurrentHashMap.newKeySet();
  public final AtomicLong recordsWritten = new AtomicLong();
  public final AtomicLong bytesWritten = new AtomicLong();
  public final AtomicLong rowsScanned = new AtomicLong();
  public final AtomicLong bytesAsRows = new AtomicLong();
  public final AtomicLong remoteBytesRead = new AtomicLong();
  private final List<SparkListenerTaskEnd> tasks = new CopyOnWriteArrayList<>();
  private final SparkContext spark;

  public BatchLog(SparkContext spark) {
    this.spark = spark;
    catchUp();
    spark.addSparkListener(this);
  }

  /** Whether every consumer started while the producers of its batch still ran. */
  public boolean stagesOverlapped() {
    List<SparkListenerTaskEnd> consumers =
        tasks.stream()
            .filter(task -> task.taskMetrics().shuffleReadMetrics().recordsRead() > 0)
            .toList();
    return !consumers.isEmpty()
        && consumers.stream()
            .allMatch(
                consumer ->
                    tasks.stream()
                        .filter(producer -> producer.stageId() == consumer.stageId() - 1)
                        .anyMatch(
                            producer ->
                                consumer.taskInfo().launchTime()
                                    < producer.taskInfo().finishTime()));
  }

  /** When each task ran. */
  public List<String> timeline() {
    return tasks.stream()
        .map(
            task ->
                "%s of stage %d: %d to %d"
                    .formatted(
                        task.taskType(),
                        task.stageId(),
                        task.taskInfo().launchTime(),
                        task.taskInfo().finishTime()))
        .toList();
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd end) {
    if (end.taskInfo().successful()) {
      tasks.add(end);
      recordsWritten.addAndGet(end.taskMetrics().shuffleWriteMetrics().recordsWritten());
      bytesWritten.addAndGet(end.taskMetrics().shuffleWriteMetrics().bytesWritten());
      remoteBytesRead.addAndGet(end.taskMetrics().shuffleReadMetrics().remoteBytesRead());
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionEnd end && end.executionFailure().isEmpty()) {
      carriers.addAll(Probe.carriers(end.qe().executedPlan()));
      for (SparkPlan node : FinalPlan.nodes(end.qe().executedPlan())) {
        if (node instanceof ShuffleExchangeExec) {
          bytesAsRows.addAndGet(node.metrics().apply("dataSize").value());
        } else if (node.children().isEmpty()) {
          rowsScanned.addAndGet(node.metrics().apply("numOutputRows").value());
        }
      }
    }
  }

  @Override
  public void close() {
    catchUp();
    spark.removeSparkListener(this);
  }

  private void catchUp() {
    try {
      spark.listenerBus().waitUntilEmpty(Wait.DEADLINE.toMillis());
    } catch (TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }
}
