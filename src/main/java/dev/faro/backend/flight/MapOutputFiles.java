package dev.faro.backend.flight;

import dev.faro.transport.Secret;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;

/**
 * Locates this executor's committed map output files for the {@code flight} backend, and issues and
 * checks the tickets that allow reading them.
 *
 * <p>The files are named like Spark's shuffle data files, so Spark deletes them with their shuffle.
 * They have no index files, so Spark neither serves nor migrates them.
 *
 * <p>A ticket is a shuffle id, signed with a key that never leaves this process. The server
 * therefore keeps no state, and one that takes over a dead server's port accepts none of that
 * server's tickets.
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

  /**
   * Opens the requested partitions.
   *
   * @throws IllegalArgumentException if this server did not issue the ticket
   */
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
