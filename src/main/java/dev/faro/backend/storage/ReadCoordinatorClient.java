package dev.faro.backend.storage;

import dev.faro.spi.Generation;
import dev.faro.spi.ReadRequest;
import dev.faro.util.ListEndpoint;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An executor's line to the {@link ReadCoordinator}. */
record ReadCoordinatorClient(RpcEndpointRef endpoint) {
  private static final Logger LOG = LoggerFactory.getLogger(ReadCoordinatorClient.class);

  /** An executor may lack the driver's core-site.xml, so it is given that, as it is for a scan. */
  SparkConf withDriversHadoopSettings(SparkConf own, Generation generation) {
    SparkConf conf = own.clone();
    ((Map<?, ?>) ListEndpoint.ask(endpoint, ReadCoordinator.HADOOP_SETTINGS, generation.id()))
        .forEach((key, value) -> conf.set("spark.hadoop." + key, (String) value));
    return conf;
  }

  /** Merges whatever groups the driver hands out, and waits for those of other tasks. */
  List<CompactedObject> joinMerge(ReadRequest request, Compactor merger) {
    Generation generation = request.generation();
    TaskContext task = request.task();
    while (true) {
      Object reply =
          ListEndpoint.await(
              endpoint,
              task,
              ReadCoordinator.MERGE,
              generation.id(),
              generation.shuffleId(),
              task.taskAttemptId(),
              task.numPartitions());
      if (!(reply instanceof long[] group)) {
        return ((List<?>) reply)
            .stream().map(fields -> CompactedObject.fromMessage((List<?>) fields)).toList();
      }
      long length = merger.merge(CompactionGroup.fromMessage(group));
      ListEndpoint.ask(
          endpoint, ReadCoordinator.MERGED, generation.id(), task.taskAttemptId(), length);
    }
  }

  /** Has the driver look for other lost objects, before the fetch failure starts their rerun. */
  void reportLoss(ReadRequest request) {
    Generation generation = request.generation();
    TaskContext task = request.task();
    try {
      ListEndpoint.await(
          endpoint,
          task,
          ReadCoordinator.AUDIT,
          generation.id(),
          generation.shuffleId(),
          generation.maps(),
          List.of(task.stageId(), task.stageAttemptNumber()));
    } catch (Exception e) {
      LOG.warn("The driver could not look for other lost objects: {}", e.toString());
    }
  }
}
