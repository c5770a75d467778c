package dev.faro.backend.local;

import dev.faro.shim.Scala;
import dev.faro.spi.Block;
import dev.faro.spi.FrameSource;
import dev.faro.spi.ReadRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockFetcherIterator;
import org.apache.spark.storage.ShuffleBlockId;
import org.apache.spark.util.SystemClock;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.Tuple3;
import scala.collection.Iterator;
import scala.collection.Seq;

/**
 * Fetches a reduce task's blocks with Spark's {@code ShuffleBlockFetcherIterator}, under Spark's
 * own limits. That iterator reports its own fetch failures, and releases its buffers when it or the
 * task ends.
 */
final class LocalSource implements FrameSource {
  private final Map<Long, Block> firstBlockOfAttempt = new HashMap<>();
  private final Iterator<Tuple2<BlockId, InputStream>> fetcher;
  private @Nullable InputStream current;

  LocalSource(SparkEnv env, ReadRequest request) {
    request.blocks().forEach(block -> firstBlockOfAttempt.putIfAbsent(block.attempt().id(), block));
    SparkConf conf = env.conf();
    package$ keys = package$.MODULE$;
    // Frames can be concatenated, so adjacent partitions of one map can be fetched as one block.
    boolean fetchRanges = request.blocks().size() > firstBlockOfAttempt.size();
    fetcher =
        new ShuffleBlockFetcherIterator(
                request.task(),
                env.blockManager().blockStoreClient(),
                env.blockManager(),
                env.mapOutputTracker(),
                byLocation(request),
                (id, stream) -> stream,
                (Long) conf.get(keys.REDUCER_MAX_SIZE_IN_FLIGHT()) << 20,
                (Integer) conf.get(keys.REDUCER_MAX_REQS_IN_FLIGHT()),
                (Integer) conf.get(keys.REDUCER_MAX_BLOCKS_IN_FLIGHT_PER_ADDRESS()),
                (Long) conf.get(keys.MAX_REMOTE_BLOCK_SIZE_FETCH_TO_MEM()),
                (Integer) conf.get(keys.SHUFFLE_MAX_ATTEMPTS_ON_NETTY_OOM()),
                /* detectCorrupt= */ false,
                /* detectCorruptUseExtraMemory= */ false,
                /* checksumEnabled= */ false,
                conf.get(keys.SHUFFLE_CHECKSUM_ALGORITHM()),
                request.metrics(),
                fetchRanges,
                new SystemClock())
            // Without this, the task would keep every finished iterator until it ends.
            .toCompletionIterator();
  }

  @Override
  public @Nullable Part next() throws IOException {
    close();
    if (!fetcher.hasNext()) {
      return null;
    }
    Tuple2<BlockId, InputStream> fetched = fetcher.next();
    current = fetched._2();
    long attemptId =
        fetched._1() instanceof ShuffleBlockBatchId range
            ? range.mapId()
            : ((ShuffleBlockId) fetched._1()).mapId();
    return new Part(fetched._2(), Objects.requireNonNull(firstBlockOfAttempt.get(attemptId)));
  }

  @Override
  public void close() throws IOException {
    InputStream stream = current;
    current = null;
    if (stream != null) {
      stream.close();
    }
  }

  private static Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> byLocation(
      ReadRequest request) {
    Map<BlockManagerId, List<Tuple3<BlockId, Object, Object>>> groups = new LinkedHashMap<>();
    for (Block block : request.blocks()) {
      BlockId id =
          new ShuffleBlockId(
              request.generation().shuffleId(), block.attempt().id(), block.partition());
      groups
          .computeIfAbsent(block.location(), location -> new ArrayList<>())
          .add(new Tuple3<>(id, block.estimatedBytes(), block.attempt().mapIndex()));
    }
    List<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> locations =
        new ArrayList<>();
    groups.forEach((location, blocks) -> locations.add(new Tuple2<>(location, Scala.seq(blocks))));
    return Scala.seq(locations).iterator();
  }
}
