package dev.faro.backend.uniffle;

import dev.faro.spi.MapAttempt;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.uniffle.client.api.ShuffleWriteClient;
import org.apache.uniffle.common.ShuffleServerInfo;

/**
 * What an executor needs to write or read one generation.
 *
 * @param hadoop for blocks that the servers have moved to remote storage
 */
record UniffleShuffle(
    int id,
    ServerAssignment placement,
    UniffleSettings settings,
    ShuffleWriteClient client,
    Configuration hadoop) {
  /** Two attempts of one shuffle would have to be 2^27 tasks apart to share a number. */
  static long numberOf(MapAttempt attempt) {
    return attempt.id() & UniffleSettings.LAYOUT.maxTaskAttemptId;
  }

  List<ShuffleServerInfo> serversOf(int partition) {
    return placement.servers().get(partition);
  }
}
