package dev.faro.shim;

import java.util.List;
import java.util.function.IntPredicate;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.storage.BlockId;
import scala.collection.immutable.Seq;

/**
 * Says that output in a service has no files. Spark would otherwise ask the shuffle service on its
 * made-up host to delete them.
 */
public final class DriverResolver {
  private DriverResolver() {}

  public static IndexShuffleBlockResolver of(
      IndexShuffleBlockResolver sparks, SparkConf conf, IntPredicate isRemote) {
    return new IndexShuffleBlockResolver(conf) {
      @Override
      public Seq<BlockId> getBlocksForShuffle(int shuffleId, long mapId) {
        return isRemote.test(shuffleId)
            ? Scala.seq(List.of())
            : sparks.getBlocksForShuffle(shuffleId, mapId);
      }
    };
  }
}
