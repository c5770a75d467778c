package dev.faro.backend.celeborn;

import dev.faro.backend.common.PrefetchStream;
import dev.faro.backend.common.ServiceSource;
import dev.faro.spi.Block;
import dev.faro.spi.ReadRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Reads a reduce task's partitions from Celeborn, one after another. */
record CelebornReader(Supplier<CelebornApi.Client> connection, ReadRequest request)
    implements ServiceSource.Reader {
  @Override
  public void readAll(PrefetchStream pipe) throws IOException, InterruptedException {
    CelebornApi.Client client = connection.get();
    // Any end but Integer.MAX_VALUE makes the worker sort the file by map. With that end, it
    // ignores the start.
    boolean allMaps = request.startMap() == 0 && request.endMap() == request.generation().maps();
    int endMap = allMaps ? Integer.MAX_VALUE : request.endMap();
    Map<Integer, Long> estimatedBytes = new TreeMap<>();
    for (Block block : request.blocks()) {
      estimatedBytes.merge(block.partition(), block.estimatedBytes(), Long::sum);
    }
    for (Map.Entry<Integer, Long> partition : estimatedBytes.entrySet()) {
      if (pipe.isClosed()) {
        return;
      }
      try (InputStream batches =
          client.read(
              request.generation().id(),
              partition.getKey(),
              request.startMap(),
              endMap,
              request.task().attemptNumber())) {
        pipe.copy(batches, partition.getValue());
      }
    }
  }
}
