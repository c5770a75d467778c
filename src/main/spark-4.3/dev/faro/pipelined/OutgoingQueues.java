package dev.faro.pipelined;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The frames that wait on this executor. A shuffle is here only while a task or a call uses it. */
final class OutgoingQueues {
  private static final class Outbox {
    final List<PartitionQueue> lanes;
    int users;

    Outbox(List<PartitionQueue> lanes) {
      this.lanes = lanes;
    }
  }

  private final Map<Integer, Outbox> byShuffle = new HashMap<>();

  /** A lane for each partition, for a producer that must {@link #leave}. */
  synchronized List<PartitionQueue> join(int shuffleId, int partitions) {
    Outbox outbox =
        byShuffle.computeIfAbsent(
            shuffleId,
            id ->
                new Outbox(
                    Stream.generate(() -> new PartitionQueue(() -> leave(id)))
                        .limit(partitions)
                        .toList()));
    outbox.users++;
    return outbox.lanes;
  }

  /** A producer joins before consumers hear of it, and stays until they have its last frames. */
  synchronized PartitionQueue attach(int shuffleId, int partition, Runnable wake) {
    Outbox outbox = byShuffle.get(shuffleId);
    if (outbox == null || partition < 0 || partition >= outbox.lanes.size()) {
      throw new IllegalArgumentException(
          "No producer of shuffle %d is running here for partition %d"
              .formatted(shuffleId, partition));
    }
    PartitionQueue lane = outbox.lanes.get(partition);
    lane.attach(wake);
    outbox.users++;
    return lane;
  }

  synchronized void leave(int shuffleId) {
    byShuffle.computeIfPresent(shuffleId, (id, outbox) -> --outbox.users == 0 ? null : outbox);
  }
}
