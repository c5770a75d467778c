package dev.faro.pipelined;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Holds the queues in which this executor's map tasks leave the output of each pipelined shuffle,
 * one for each reduce partition. A shuffle's queues are reference-counted, and exist only while a
 * task or a Flight call uses them.
 */
final class OutgoingQueues {
  private static final class ShuffleQueues {
    final List<PartitionQueue> queues;
    int users;

    ShuffleQueues(List<PartitionQueue> queues) {
      this.queues = queues;
    }
  }

  private final Map<Integer, ShuffleQueues> byShuffle = new HashMap<>();

  /**
   * Registers a map task, and returns the queue of each partition. The task must call {@link
   * #leave} when it ends.
   */
  synchronized List<PartitionQueue> join(int shuffleId, int partitions) {
    ShuffleQueues shuffle =
        byShuffle.computeIfAbsent(
            shuffleId,
            id ->
                new ShuffleQueues(
                    Stream.generate(() -> new PartitionQueue(() -> leave(id)))
                        .limit(partitions)
                        .toList()));
    shuffle.users++;
    return shuffle.queues;
  }

  /**
   * Attaches a reduce task to its partition's queue. The queues exist by then, since a map task
   * joins before reduce tasks can discover it, and stays until they have its last frames.
   */
  synchronized PartitionQueue attach(int shuffleId, int partition, Runnable wake) {
    ShuffleQueues shuffle = byShuffle.get(shuffleId);
    if (shuffle == null || partition < 0 || partition >= shuffle.queues.size()) {
      throw new IllegalArgumentException(
          "No producer of shuffle %d is running here for partition %d"
              .formatted(shuffleId, partition));
    }
    PartitionQueue queue = shuffle.queues.get(partition);
    queue.attach(wake);
    shuffle.users++;
    return queue;
  }

  synchronized void leave(int shuffleId) {
    byShuffle.computeIfPresent(shuffleId, (id, shuffle) -> --shuffle.users == 0 ? null : shuffle);
  }
}
