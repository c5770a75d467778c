package dev.faro.backend.flight;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.faro.spi.Block;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;

/**
 * A reduce task's request to one executor's Arrow Flight server, for a range of partitions from
 * some of its map outputs.
 *
 * @param ticket what the server issued for this shuffle; see {@link MapOutputFiles}
 * @param outputs the task attempt ids of the map outputs
 */
record FetchRequest(String ticket, int startPartition, int endPartition, List<Long> outputs) {
  /**
   * Builds the request for blocks that are all on one server. Any partition within their range that
   * has no block is empty.
   */
  static FetchRequest of(List<Block> blocks) {
    IntSummaryStatistics partitions =
        blocks.stream().mapToInt(Block::partition).summaryStatistics();
    return new FetchRequest(
        OutputReference.of(blocks.get(0)).ticket(),
        partitions.getMin(),
        partitions.getMax() + 1,
        blocks.stream().map(block -> block.attempt().id()).distinct().toList());
  }

  static FetchRequest parse(ByteBuffer bytes) {
    try {
      byte[] ticket = new byte[Byte.toUnsignedInt(bytes.get())];
      bytes.get(ticket);
      int start = bytes.getInt();
      int end = bytes.getInt();
      List<Long> outputs = new ArrayList<>();
      while (bytes.hasRemaining()) {
        outputs.add(bytes.getLong());
      }
      return new FetchRequest(new String(ticket, US_ASCII), start, end, outputs);
    } catch (BufferUnderflowException e) {
      throw new IllegalArgumentException(MapOutputFiles.NOT_ISSUED, e);
    }
  }

  byte[] toBytes() {
    ByteBuffer bytes =
        ByteBuffer.allocate(1 + ticket.length() + 2 * Integer.BYTES + Long.BYTES * outputs.size());
    bytes.put((byte) ticket.length()).put(ticket.getBytes(US_ASCII));
    bytes.putInt(startPartition).putInt(endPartition);
    outputs.forEach(bytes::putLong);
    return bytes.array();
  }
}
