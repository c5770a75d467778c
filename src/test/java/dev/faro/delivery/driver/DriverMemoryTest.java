package dev.faro.delivery.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.delivery.GenerationAddress;
import dev.faro.delivery.MapOutput;
import dev.faro.shim.MapStatuses;
import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.util.SizeEstimator;
import org.junit.jupiter.api.Test;
import scala.reflect.ClassTag;

/**
 * Simulates the driver of a large shuffle. Spark keeps one status for each map, whoever wrote it.
 * For a service, Faro keeps each winner's too.
 */
class DriverMemoryTest {
  private static final int MAPS = 10_000;
  private static final int REDUCERS = 10_000;

  private final SerializerInstance rpc = new JavaSerializer(new SparkConf()).newInstance();

  @Test
  void aRemoteShuffleCostsAtMostTwoAndAHalfTimesSparksOwn() {
    RemoteShuffle shuffle =
        new RemoteShuffle(
            0, MAPS, REDUCERS, new ScriptedDriver(), Runnable::run, () -> 0, List::of);
    shuffle.begin(new StageAttempt(0, 0)).join();
    // Scattered empty blocks make a status as large as it gets.
    long[] sizes = new Random(1).longs(REDUCERS, 0, 10).map(size -> size * 1000).toArray();
    List<MapStatus> sparks = new ArrayList<>();
    for (int map = 0; map < MAPS; map++) {
      BlockManagerId location = GenerationAddress.of(0);
      MapStatus status = MapStatuses.of(location, sizes, map, 0);
      sparks.add(overTheWire(status));
      shuffle.claim(0, map, new MapOutput(overTheWire(status), 1, 1, 1, 1));
    }

    double ratio =
        SizeEstimator.estimate(List.of(sparks, shuffle)) / (double) SizeEstimator.estimate(sparks);
    System.out.printf("Driver memory is %.2f times the sort shuffle's%n", ratio);
    assertThat(ratio).isBetween(1.5, 2.5);
  }

  private MapStatus overTheWire(MapStatus status) {
    ClassTag<MapStatus> tag = Scala.tag(MapStatus.class);
    return rpc.deserialize(rpc.serialize(status, tag), tag);
  }
}
