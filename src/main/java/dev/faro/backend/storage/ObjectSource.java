package dev.faro.backend.storage;

import dev.faro.spi.Block;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.LostOutputException;
import dev.faro.spi.ReadRequest;
import dev.faro.spi.Requests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a reduce task's frames from the store, as one byte range from each map's object or from the
 * compacted object that contains it.
 */
final class ObjectSource implements FrameSource {
  private final ReadRequest request;
  private final StorageExecutor executor;
  private final RequestCounter requests = new RequestCounter();
  private volatile @Nullable RangeFetcher fetcher;
  private volatile boolean closed;
  private long reportedMillis;

  ObjectSource(ReadRequest request, StorageExecutor executor) {
    this.request = request;
    this.executor = executor;
  }

  @Override
  public @Nullable Part next() throws IOException {
    RangeFetcher ranges = fetcher == null ? start() : fetcher;
    try {
      RangeFetcher.Arrival arrival = ranges.next();
      if (arrival == null) {
        return null;
      }
      ObjectRange range = arrival.range();
      request
          .metrics()
          .incRemoteBytesRead(
              arrival.index().start(range.endPartition())
                  - arrival.index().start(range.startPartition()));
      return new Part(arrival.bytes(), range.origin());
    } catch (LostOutputException e) {
      executor.driver(request.generation()).reportLoss(request);
      throw e;
    } finally {
      long millis = TimeUnit.NANOSECONDS.toMillis(ranges.waitedNanos());
      request.metrics().incFetchWaitTime(millis - reportedMillis);
      reportedMillis = millis;
    }
  }

  @Override
  public Requests requests() {
    return requests.total();
  }

  @Override
  public void close() {
    closed = true;
    Optional.ofNullable(fetcher).ifPresent(RangeFetcher::close);
  }

  private RangeFetcher start() {
    List<ObjectRange> ranges = ranges(executor.compactedFor(request, requests));
    if (ranges.size() > RangeFetcher.MAX_REQUESTS) {
      // Rotate the list, so that reducers do not all start at the same objects.
      Collections.rotate(ranges, request.task().partitionId() * RangeFetcher.MAX_REQUESTS);
    }
    RangeFetcher started =
        executor.fetch(
            ranges, executor.pageBytes(request, ranges.size()), request.task(), requests);
    fetcher = started;
    if (closed) {
      started.close();
    }
    request.metrics().incRemoteBlocksFetched(request.blocks().size());
    return started;
  }

  private List<ObjectRange> ranges(List<CompactedObject> compacted) {
    Generation generation = request.generation();
    ObjectPaths paths = ObjectPaths.of(generation);
    Map<Integer, List<Block>> byMap =
        request.blocks().stream()
            .collect(
                Collectors.groupingBy(
                    block -> block.attempt().mapIndex(), TreeMap::new, Collectors.toList()));
    Function<List<Block>, ObjectRange> original =
        blocks -> ObjectRange.of(MapObject.of(blocks.get(0)).in(generation, paths), blocks, null);

    List<ObjectRange> ranges = new ArrayList<>();
    for (CompactedObject object : compacted) {
      List<List<Block>> maps = new ArrayList<>();
      boolean current = true;
      for (MapObject input : object.group().inputs()) {
        List<Block> blocks = byMap.get(input.attempt().mapIndex());
        if (blocks != null) {
          maps.add(blocks);
          // Spark may have accepted another attempt of this map since the compaction.
          current &= blocks.get(0).attempt().equals(input.attempt());
        }
      }
      if (current && !maps.isEmpty()) {
        maps.forEach(blocks -> byMap.remove(blocks.get(0).attempt().mapIndex()));
        ranges.add(
            ObjectRange.of(
                object.in(generation, paths),
                maps.stream().flatMap(List::stream).toList(),
                () -> maps.stream().map(original).toList()));
      }
    }
    byMap.values().forEach(blocks -> ranges.add(original.apply(blocks)));
    return ranges;
  }
}
