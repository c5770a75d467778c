package dev.faro.backend.flight;

import dev.faro.transport.Secret;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;

/**
 * This executor's committed outputs. They have the names of Spark's data files, so Spark deletes
 * them with their shuffle, and no index files, so it neither serves nor migrates them.
 *
 * <p>A ticket is a shuffle's number, signed with a key that never leaves this process. So nothing
 * is remembered, and a server that takes over a dead one's port honours none of its tickets.
 */
final class MapOutputFiles {
  static final String NOT_ISSUED = "This server did not issue the ticket";
  private static final int ID_DIGITS = 8;

  private final IndexShuffleBlockResolver resolver;
  private final Secret key = Secret.random();

  MapOutputFiles(IndexShuffleBlockResolver resolver) {
    this.resolver = resolver;
  }

  Path of(int shuffleId, long attemptId) {
    return resolver.getDataFile(shuffleId, attemptId).toPath();
  }

  String issueTicket(int shuffleId) {
    String id = HexFormat.of().toHexDigits(shuffleId);
    return id + key.sign(id);
  }

  /** Throws {@link IllegalArgumentException} for a ticket from anywhere else. */
  PartitionRangeStream open(FetchRequest fetch) {
    String ticket = fetch.ticket();
    if (ticket.length() < ID_DIGITS
        || !key.signed(ticket.substring(0, ID_DIGITS), ticket.substring(ID_DIGITS))) {
      throw new IllegalArgumentException(NOT_ISSUED);
    }
    int shuffleId = HexFormat.fromHexDigits(ticket, 0, ID_DIGITS);
    return new PartitionRangeStream(
        fetch.outputs().stream().map(output -> of(shuffleId, output)).iterator(),
        fetch.startPartition(),
        fetch.endPartition());
  }
}
