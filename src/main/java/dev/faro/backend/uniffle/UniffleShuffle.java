package dev.faro.backend.uniffle;

import dev.faro.spi.MapAttempt;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.uniffle.client.api.ShuffleWriteClient;
import org.apache.uniffle.common.ShuffleServerInfo;

/**
 * Holds what an executor needs in order to write or read one shuffle in Uniffle.
 *
 * @param id the id of the generation, which is Uniffle's shuffle id
 * @param hadoop the configuration for reading blocks that the servers have moved to remote storage
 */
record UniffleShuffle(
    int id,
    ServerAssignment assignment,
    UniffleSettings settings,
    ShuffleWriteClient client,
    Configuration hadoop) {
  /**
   * Returns Uniffle's id for a map attempt, which is the low 27 bits of Spark's task attempt id.
   * Two attempts in one shuffle would collide only if they were 2^27 tasks apart.
   */
  static long attemptIdOf(MapAttempt attempt) {
    return attempt.id() & UniffleSettings.LAYOUT.maxTaskAttemptId;
  }

  List<ShuffleServerInfo> serversOf(int partition) {
    return assignment.servers().get(partition);
  }
}
