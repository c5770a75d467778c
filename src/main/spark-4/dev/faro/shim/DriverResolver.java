package dev.faro.shim;

import java.util.List;
import java.util.function.IntPredicate;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.storage.BlockId;
import scala.collection.immutable.Seq;

/**
 * Creates the driver's shuffle block resolver, which reports that a remote shuffle has no local
 * files. Spark would otherwise ask the external shuffle service on the shuffle's placeholder host
 * to delete them.
 */
public final class DriverResolver {
  private DriverResolver() {}

  public static IndexShuffleBlockResolver of(
      IndexShuffleBlockResolver sparkResolver, SparkConf conf, IntPredicate isRemote) {
    return new IndexShuffleBlockResolver(conf) {
      @Override
      public Seq<BlockId> getBlocksForShuffle(int shuffleId, long mapId) {
        return isRemote.test(shuffleId)
            ? Scala.seq(List.of())
            : sparkResolver.getBlocksForShuffle(shuffleId, mapId);
      }
    };
  }
}
