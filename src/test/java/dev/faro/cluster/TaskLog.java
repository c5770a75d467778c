package dev.faro.cluster;

import dev.faro.testing.Answer;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Notes the tasks of one run. */
final class TaskLog extends SparkListener {
  private final List<String> mapExecutors = new ArrayList<>();
  private long writtenBytes;
  private long remoteBlocks;
  private int failedTasks;

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd task) {
    if (!task.taskInfo().successful()) {
      failedTasks++;
      return;
    }
    writtenBytes += task.taskMetrics().shuffleWriteMetrics().bytesWritten();
    remoteBlocks += task.taskMetrics().shuffleReadMetrics().remoteBlocksFetched();
    if (task.taskType().equals("ShuffleMapTask")) {
      mapExecutors.add(task.taskInfo().executorId());
    }
  }

  synchronized Reading reading(Answer answer, List<String> backends) {
    return new Reading(
        answer, backends, List.copyOf(mapExecutors), writtenBytes, remoteBlocks, failedTasks);
  }
}
