package dev.faro.backend.storage;

import dev.faro.spi.Generation;
import dev.faro.spi.ReadRequest;
import dev.faro.util.DriverEndpoint;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends an executor's requests to the {@link ReadCoordinator}, the {@code storage} backend's RPC
 * endpoint on the driver.
 */
record ReadCoordinatorClient(RpcEndpointRef endpoint) {
  private static final Logger LOG = LoggerFactory.getLogger(ReadCoordinatorClient.class);

  /**
   * Adds the driver's Hadoop settings, as Spark does for a file scan, since an executor may lack
   * the driver's core-site.xml.
   */
  SparkConf withDriversHadoopSettings(SparkConf own, Generation generation) {
    SparkConf conf = own.clone();
    ((Map<?, ?>) DriverEndpoint.ask(endpoint, ReadCoordinator.HADOOP_SETTINGS, generation.id()))
        .forEach((key, value) -> conf.set("spark.hadoop." + key, (String) value));
    return conf;
  }

  /**
   * Compacts the groups that the driver assigns to this task, waits for other tasks' groups, and
   * returns all the compacted objects.
   */
  List<CompactedObject> joinCompaction(ReadRequest request, Compactor compactor) {
    Generation generation = request.generation();
    TaskContext task = request.task();
    while (true) {
      Object reply =
          DriverEndpoint.await(
              endpoint,
              task,
              ReadCoordinator.COMPACT,
              generation.id(),
              generation.shuffleId(),
              task.taskAttemptId(),
              task.numPartitions());
      if (!(reply instanceof long[] group)) {
        return ((List<?>) reply)
            .stream().map(fields -> CompactedObject.fromMessage((List<?>) fields)).toList();
      }
      long length = compactor.compact(CompactionGroup.fromMessage(group));
      DriverEndpoint.ask(
          endpoint, ReadCoordinator.COMPACTED, generation.id(), task.taskAttemptId(), length);
    }
  }

  /**
   * Makes the driver look for other lost objects, so that the coming fetch failure reruns all their
   * maps at once.
   */
  void reportLoss(ReadRequest request) {
    Generation generation = request.generation();
    TaskContext task = request.task();
    try {
      DriverEndpoint.await(
          endpoint,
          task,
          ReadCoordinator.CHECK_LOSSES,
          generation.id(),
          generation.shuffleId(),
          generation.maps(),
          List.of(task.stageId(), task.stageAttemptNumber()));
    } catch (Exception e) {
      LOG.warn("The driver could not look for other lost objects: {}", e.toString());
    }
  }
}
