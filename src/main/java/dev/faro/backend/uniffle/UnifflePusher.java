package dev.faro.backend.uniffle;

import static dev.faro.backend.uniffle.UniffleSettings.LAYOUT;

import dev.faro.backend.common.Pusher;
import dev.faro.spi.LostGenerationException;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.uniffle.client.response.SendShuffleDataResult;
import org.apache.uniffle.common.ShuffleBlockInfo;
import org.apache.uniffle.common.ShuffleServerInfo;
import org.apache.uniffle.common.exception.RssException;
import org.apache.uniffle.common.util.ChecksumUtils;

/**
 * Sends the output of one map task attempt to Uniffle's servers as Uniffle blocks, and then reports
 * the blocks' ids so that reduce tasks can find them. A partition's servers are fixed, so once the
 * client has given up on one, the whole map stage must run again in a new generation.
 */
final class UnifflePusher implements Pusher {
  /** How many bitmaps a server keeps of a shuffle's block ids. This is the client's default. */
  private static final int BITMAPS = 1;

  private final UniffleShuffle shuffle;
  private final long attempt;
  private final int[] blocksOfPartition;
  private List<ShuffleBlockInfo> unsent = new ArrayList<>();
  private volatile boolean released;

  UnifflePusher(UniffleShuffle shuffle, MapAttempt attempt) {
    this.shuffle = shuffle;
    this.attempt = UniffleShuffle.attemptIdOf(attempt);
    this.blocksOfPartition = new int[shuffle.assignment().servers().size()];
  }

  @Override
  public void push(int partition, byte[] bytes, int offset, int length) throws IOException {
    if (blocksOfPartition[partition] > LAYOUT.maxSequenceNo) {
      throw new IOException(
          "A map has written %d blocks for one partition, which is Uniffle's limit. Use more maps, or raise spark.faro.write.bufferSize."
              .formatted(blocksOfPartition[partition]));
    }
    // Copy the bytes, since a send to a slow replica can outlast the call that started it.
    byte[] block = Arrays.copyOfRange(bytes, offset, offset + length);
    unsent.add(
        new ShuffleBlockInfo(
            shuffle.id(),
            partition,
            LAYOUT.getBlockId(blocksOfPartition[partition]++, partition, attempt),
            length,
            ChecksumUtils.getCrc32(block),
            block,
            shuffle.serversOf(partition),
            /* uncompressLength= */ length,
            /* freeMemory= */ length,
            attempt));
  }

  @Override
  public void endRun() throws IOException {
    List<ShuffleBlockInfo> blocks = unsent;
    unsent = new ArrayList<>();
    SendShuffleDataResult result =
        shuffle.client().sendShuffleData(shuffle.assignment().appId(), blocks, this::isReleased);
    requireOpen();
    if (result.getSuccessBlockIds().size() != blocks.size()) {
      throw new LostGenerationException(
          "blocks were not stored by "
              + result.getFailedBlockSendTracker().getFaultyShuffleServers(),
          null);
    }
  }

  /**
   * Reports the blocks. That is harmless even if Spark rejects this attempt, since readers ask only
   * for accepted attempts.
   */
  @Override
  public void drain() throws IOException {
    requireOpen();
    Map<ShuffleServerInfo, Map<Integer, Set<Long>>> stored = new HashMap<>();
    for (int partition = 0; partition < blocksOfPartition.length; partition++) {
      if (blocksOfPartition[partition] > 0) {
        Set<Long> ids = blockIds(partition);
        for (ShuffleServerInfo server : shuffle.serversOf(partition)) {
          stored.computeIfAbsent(server, unused -> new HashMap<>()).put(partition, ids);
        }
      }
    }
    try {
      shuffle
          .client()
          .reportShuffleResult(
              stored, shuffle.assignment().appId(), shuffle.id(), attempt, BITMAPS);
    } catch (RssException e) {
      throw new LostGenerationException(String.valueOf(e.getMessage()), e);
    }
  }

  /** Does nothing, since the accepted attempt reported its blocks in {@link #drain}. */
  @Override
  public void commit(MapAttempt winner) {}

  @Override
  public void release() {
    released = true;
  }

  @Override
  public boolean isReleased() {
    return released;
  }

  private Set<Long> blockIds(int partition) {
    Set<Long> ids = new HashSet<>();
    for (int block = 0; block < blocksOfPartition[partition]; block++) {
      ids.add(LAYOUT.getBlockId(block, partition, attempt));
    }
    return ids;
  }

  private void requireOpen() throws IOException {
    if (released) {
      throw new IOException("The attempt was aborted");
    }
  }
}
