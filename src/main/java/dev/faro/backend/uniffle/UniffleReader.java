package dev.faro.backend.uniffle;

import dev.faro.backend.common.PrefetchStream;
import dev.faro.backend.common.ServiceSource;
import dev.faro.spi.Block;
import dev.faro.spi.ReadRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.uniffle.client.api.ShuffleReadClient;
import org.apache.uniffle.client.factory.ShuffleClientFactory;
import org.apache.uniffle.common.ShuffleServerInfo;
import org.apache.uniffle.common.util.RssUtils;
import org.apache.uniffle.shaded.org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Reads a reduce task's partitions from Uniffle one after another, taking only the blocks of the
 * map attempts that Spark accepted.
 */
record UniffleReader(UniffleShuffle shuffle, ReadRequest request) implements ServiceSource.Reader {
  @Override
  public void readAll(PrefetchStream pipe) throws IOException, InterruptedException {
    try {
      readPartitions(pipe);
    } catch (RuntimeException e) {
      // The client has no checked exceptions, and damaged files make it throw many kinds of
      // unchecked ones.
      throw new IOException(e.toString(), e);
    }
  }

  private void readPartitions(PrefetchStream pipe) throws InterruptedException {
    NavigableMap<Integer, List<ShuffleServerInfo>> servers = new TreeMap<>();
    Roaring64NavigableMap attempts = new Roaring64NavigableMap();
    for (Block block : request.blocks()) {
      servers.computeIfAbsent(block.partition(), shuffle::serversOf);
      attempts.addLong(UniffleShuffle.attemptIdOf(block.attempt()));
    }
    Map<Integer, Roaring64NavigableMap> blockIds = reportedBlocks(servers);
    for (int partition : servers.keySet()) {
      if (pipe.isClosed()) {
        return;
      }
      Roaring64NavigableMap expected =
          blockIds.getOrDefault(partition, new Roaring64NavigableMap());
      ShuffleReadClient blocks = open(partition, expected, attempts);
      try {
        for (ByteBuffer block = VersionedCalls.nextBlock(blocks);
            block != null && !pipe.isClosed();
            block = VersionedCalls.nextBlock(blocks)) {
          pipe.copy(block);
        }
      } finally {
        blocks.close();
      }
    }
  }

  private Map<Integer, Roaring64NavigableMap> reportedBlocks(
      NavigableMap<Integer, List<ShuffleServerInfo>> servers) {
    Roaring64NavigableMap all = VersionedCalls.reportedBlocks(shuffle, servers);
    return RssUtils.generatePartitionToBitmap(
        all, servers.firstKey(), servers.lastKey() + 1, UniffleSettings.LAYOUT);
  }

  private ShuffleReadClient open(
      int partition, Roaring64NavigableMap blockIds, Roaring64NavigableMap attempts) {
    UniffleSettings settings = shuffle.settings();
    boolean allMaps = request.startMap() == 0 && request.endMap() == request.generation().maps();
    return ShuffleClientFactory.newReadBuilder()
        .appId(shuffle.assignment().appId())
        .shuffleId(shuffle.id())
        .partitionId(partition)
        .partitionNumPerRange(1)
        .partitionNum(request.generation().partitions())
        .blockIdBitmap(blockIds)
        .taskIdBitmap(attempts)
        .expectedTaskIdsBitmapFilterEnable(!allMaps)
        .shuffleServerInfoList(shuffle.serversOf(partition))
        .shuffleDataDistributionType(settings.distribution())
        .basePath(shuffle.assignment().storage().getPath())
        .hadoopConf(shuffle.hadoop())
        .retryMax(settings.retries())
        .retryIntervalMax(settings.maxRetryMillis())
        .rssConf(settings.conf())
        .build();
  }
}
