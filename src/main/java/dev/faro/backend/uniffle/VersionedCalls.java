package dev.faro.backend.uniffle;

import dev.faro.shim.Scala;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.uniffle.client.api.ShuffleReadClient;
import org.apache.uniffle.client.api.ShuffleWriteClient;
import org.apache.uniffle.client.response.CompressedShuffleBlock;
import org.apache.uniffle.common.ShuffleServerInfo;
import org.apache.uniffle.common.util.RssUtils;
import org.apache.uniffle.shaded.org.roaringbitmap.longlong.Roaring64NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * Calls, by reflection, the two methods of Uniffle's client whose signatures differ between
 * releases 0.9 and 0.10.
 */
final class VersionedCalls {
  /** In 0.10, this method's return type is an interface. */
  private static final Method NEXT_BLOCK = named(ShuffleReadClient.class, "readShuffleBlockData");

  /** In 0.10, this method also takes a tracker of the replicas that have answered. */
  private static final Method REPORTED =
      named(ShuffleWriteClient.class, "getShuffleResultForMultiPart");

  private VersionedCalls() {}

  static @Nullable ByteBuffer nextBlock(ShuffleReadClient blocks) {
    try {
      CompressedShuffleBlock block = (CompressedShuffleBlock) NEXT_BLOCK.invoke(blocks);
      return block == null ? null : block.getByteBuffer();
    } catch (ReflectiveOperationException e) {
      throw unwrap(e);
    }
  }

  /** Returns the ids of the blocks that map attempts have reported for these partitions. */
  static Roaring64NavigableMap reportedBlocks(
      UniffleShuffle shuffle, Map<Integer, List<ShuffleServerInfo>> servers) {
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                shuffle.settings().clientType().name(),
                RssUtils.generateServerToPartitions(servers),
                shuffle.assignment().appId(),
                shuffle.id(),
                new HashSet<Integer>()));
    try {
      if (REPORTED.getParameterCount() > arguments.size()) {
        Class<?> tracker = REPORTED.getParameterTypes()[arguments.size()];
        arguments.add(
            tracker.getConstructor(Map.class, int.class).newInstance(servers, shuffle.id()));
      }
      return (Roaring64NavigableMap) REPORTED.invoke(shuffle.client(), arguments.toArray());
    } catch (ReflectiveOperationException e) {
      throw unwrap(e);
    }
  }

  private static Method named(Class<?> type, String name) {
    return Stream.of(type.getMethods())
        .filter(method -> method.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static RuntimeException unwrap(ReflectiveOperationException e) {
    throw Scala.<RuntimeException>raise(
        e instanceof InvocationTargetException thrown ? thrown.getTargetException() : e);
  }
}
