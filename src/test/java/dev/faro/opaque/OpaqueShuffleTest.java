package dev.faro.opaque;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.shim.Scala;
import dev.faro.spi.LostGenerationException;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.Shuffles;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.TestSpark;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Tuple2;

/** {@code spark.faro.fallback=backend} gives the answers that plain Java computes. */
@Tag("slow")
class OpaqueShuffleTest extends FaultSuite {
  private static final int RECORDS = 40_000;
  private static final int KEYS = 997;
  private static final int MAPS = 2;

  /** The default of {@code spark.faro.frame.maxSize}. */
  private static final int FRAME_BYTES = 4 << 20;

  /** Past Spark's threshold for holding records as objects. */
  private static final int MANY = 203;

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        CelebornCluster.shared().sparkSettings(),
        StoragePaths.sparkSettings(),
        UniffleCluster.isInstalled() ? UniffleCluster.shared().sparkSettings() : Map.of(),
        Map.of(
            "spark.faro.backend",
            "local",
            "spark.faro.fallback",
            "backend",
            "spark.shuffle.spill.numElementsForceSpillThreshold",
            "7000"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "flight", "celeborn", "storage"})
  void rddsOfEveryKind(String backend) {
    for (Serializer serializer : serializers()) {
      assertPlain(backend, serializer, 3);
      assertCombined(backend, serializer);
      assertSorted(backend, serializer);
    }
  }

  @UniffleCluster.Needed
  @Test
  void rddsOnUniffle() {
    rddsOfEveryKind("uniffle");
  }

  @Test
  void manyPartitionsAndSmallBuffers() {
    serializers().forEach(serializer -> assertPlain("local", serializer, MANY));
    assertThat(via("local", pairs().reduceByKey(Integer::sum, MANY)).collectAsMap())
        .isEqualTo(sums());
    for (Serializer serializer : serializers()) {
      use("local").conf().set("spark.faro.write.bufferSize", "16k");
      assertThat(
              via("local", shuffled(pairs(), serializer, 3)).values().collect().stream().sorted())
          .isEqualTo(numbers().toList());
    }
  }

  @Test
  void aRecordThatIsReusedIsSerializedAsItComes() {
    for (Serializer serializer : serializers()) {
      use("local");
      JavaPairRDD<Integer, int[]> reused =
          context()
              .parallelize(List.of(0), 1)
              .flatMapToPair(
                  unused -> {
                    int[] cell = new int[1];
                    return IntStream.range(0, 3)
                        .mapToObj(
                            n -> {
                              cell[0] = n;
                              return new Tuple2<>(n, cell);
                            })
                        .iterator();
                  });
      assertThat(via("local", shuffled(reused, serializer, 3)).map(pair -> pair._2()[0]).collect())
          .containsExactly(0, 1, 2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "flight", "celeborn", "storage"})
  void largeRecordsArriveIntactAndInOrderAmongSmallOnes(String backend) {

    List<Integer> sizes =
        List.of(10, 3 * FRAME_BYTES, 0, FRAME_BYTES - 100, FRAME_BYTES, 10, FRAME_BYTES + 1);
    for (Serializer serializer : serializers()) {
      use(backend);
      JavaPairRDD<Integer, byte[]> records =
          context()
              .parallelize(List.of(0, 1), MAPS)
              .flatMapToPair(
                  map ->
                      sizes.stream().map(size -> new Tuple2<>(map, randomBytes(size))).iterator());

      List<Tuple2<Integer, Integer>> hashes =
          via(backend, shuffled(records, serializer, 1)).mapValues(Arrays::hashCode).collect();

      for (int map : List.of(0, 1)) {
        assertThat(hashes.stream().filter(pair -> pair._1() == map).map(Tuple2::_2))
            .isEqualTo(sizes.stream().map(size -> Arrays.hashCode(randomBytes(size))).toList());
      }
    }
  }

  /** A frame is one array on both sides, so its size bounds the heap that a record costs. */
  @Test
  void noFrameGrowsWithItsRecord() {
    int size = 3 * FRAME_BYTES;
    AtomicInteger largest = new AtomicInteger();
    Hooks.at(Point.WRITING, call -> largest.accumulateAndGet(call.frame().remaining(), Math::max));
    for (Serializer serializer : serializers()) {
      for (int partitions : List.of(1, MANY)) {
        use(HookedBackend.LOCAL);
        assertThat(
                via(HookedBackend.LOCAL, shuffled(oneRecord(size), serializer, partitions))
                    .map(pair -> Arrays.hashCode(pair._2()))
                    .coalesce(1)
                    .collect())
            .containsExactly(Arrays.hashCode(randomBytes(size)));
      }
    }
    SparkSession session = use(HookedBackend.LOCAL);
    session.conf().set("spark.faro.enabled", false);
    session.conf().set("spark.faro.compression.codec", "none");
    Dataset<Row> rows =
        session.range(1).selectExpr("repeat(string(id), " + size + ")").repartition(2);
    assertThat(rows.collectAsList().get(0).getString(0).equals("0".repeat(size))).isTrue();
    assertThat(FinalPlan.of(rows.queryExecution().executedPlan()).text())
        .contains("FaroOpaqueExchange");

    assertThat(largest.get()).isBetween(RecordBuffer.MAX_FRAGMENT_BYTES, 256 << 10);
  }

  @Test
  void aLostFragmentIsAFetchFailure() {
    for (Serializer serializer : serializers()) {
      Hooks.clear();
      AtomicInteger frames = new AtomicInteger();
      Hooks.at(
          Point.WRITING,
          call -> {
            if (frames.incrementAndGet() == 3) {
              call.frame().limit(call.frame().position());
            }
          });
      use(HookedBackend.CELEBORN);
      JavaPairRDD<Integer, byte[]> record = shuffled(oneRecord(2 * FRAME_BYTES), serializer, 1);
      assertThat(
              via(HookedBackend.CELEBORN, record).map(pair -> Arrays.hashCode(pair._2())).collect())
          .containsExactly(Arrays.hashCode(randomBytes(2 * FRAME_BYTES)));
    }
    assertThat(log.fetchFailures())
        .hasSize(2)
        .allSatisfy(failure -> assertThat(failure).asString().contains("frame 2 of map 0"));
  }

  @Test
  void aBackendsFailureWithinARecordIsNotWrappedByTheSerializer() {
    AtomicInteger failedWrites = new AtomicInteger();
    Hooks.at(
        Point.WRITING,
        call -> {
          if (call.is(0, 0)) {
            failedWrites.incrementAndGet();
            throw new LostGenerationException("the test lost it", null);
          }
        });
    for (Serializer serializer : serializers()) {
      use(HookedBackend.CELEBORN);
      JavaPairRDD<Integer, byte[]> record = oneRecord(2 * FRAME_BYTES);
      assertThat(via(HookedBackend.CELEBORN, shuffled(record, serializer, 1)).count()).isOne();
    }
    assertThat(failedWrites).hasValue(2);
    assertThat(log.fetchFailures()).hasSize(2);
  }

  @Test
  void emptyInputsAndNulls() {
    use("celeborn");
    JavaPairRDD<String, String> nulls =
        context().parallelizePairs(Arrays.asList(new Tuple2<>(null, null)), 3);
    assertThat(via("celeborn", nulls.partitionBy(new HashPartitioner(2))).collect())
        .containsExactly(new Tuple2<>(null, null));
    assertThat(via("celeborn", nulls.filter(pair -> false).groupByKey(2)).collect()).isEmpty();
    assertThat(via("celeborn", context().<Integer>emptyRDD().keyBy(n -> n).groupByKey(2)).collect())
        .isEmpty();
  }

  @Test
  void aBarrierStageThatFailsIsWrittenAgainWhole() {
    use("celeborn");
    RDD<Tuple2<Integer, Integer>> attempts =
        context()
            .parallelize(List.of(0, 1), 2)
            .rdd()
            .barrier()
            .mapPartitions(new StageAttemptNumbers(), false, Scala.tag(Tuple2.class));

    JavaPairRDD<Integer, Integer> shuffled =
        JavaPairRDD.fromJavaRDD(attempts.toJavaRDD()).partitionBy(new HashPartitioner(1));

    assertThat(via("celeborn", shuffled).values().collect()).containsExactly(1, 1);
  }

  @Test
  void lostFramesAreWrittenAgain() {
    use(HookedBackend.CELEBORN);
    Hooks.at(
        Point.WRITING,
        call -> {
          if (call.is(0, 0) && call.partition() == 1) {
            call.frame().limit(call.frame().position());
          }
        });
    assertThat(via(HookedBackend.CELEBORN, pairs().reduceByKey(Integer::sum, 2)).collectAsMap())
        .isEqualTo(sums());
    assertThat(log.fetchFailures())
        .singleElement()
        .asString()
        .contains("frame 0 of map 0 for partition 1 is missing");
  }

  @Test
  void aRecordThatCannotBeReadIsNotLostData() {
    use("local");
    JavaPairRDD<Integer, Unreadable> records =
        context().parallelize(List.of(1), 1).mapToPair(n -> new Tuple2<>(n, new Unreadable()));

    assertThatThrownBy(via("local", records.groupByKey(1))::count)
        .hasMessageContaining("unreadable");
    assertThat(log.fetchFailures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void declinedExchangesAndLimits(boolean adaptive) {
    SparkSession session = use("celeborn");
    session.conf().set("spark.sql.adaptive.enabled", adaptive);
    session.conf().set("spark.faro.enabled", false);
    Dataset<Row> counts =
        session.sql(
            "SELECT id % 10 AS k, count(*) FROM range(0, 1000, 1, 4) GROUP BY 1 ORDER BY 1");
    RDD<?> limited = session.range(0, 1000, 1, 4).limit(600).queryExecution().toRdd();

    assertThat(counts.collectAsList())
        .isEqualTo(LongStream.range(0, 10).mapToObj(k -> RowFactory.create(k, 100L)).toList());
    assertThat(FinalPlan.of(counts.queryExecution().executedPlan()).text().lines())
        .filteredOn(line -> line.contains("Exchange"))
        .hasSize(2)
        .allMatch(line -> line.matches(".*FaroOpaqueExchange .*, backend=celeborn, .*"));
    assertThat(limited.count()).isEqualTo(600);
    assertThat(Shuffles.opaqueBackends(limited)).containsExactly("celeborn");
    assertThat(LocalFiles.of(spark, Shuffles.below(limited).get(0).shuffleId())).isEmpty();
  }

  private void assertPlain(String backend, Serializer serializer, int partitions) {
    use(backend);
    List<List<Tuple2<Integer, Integer>>> actual =
        via(backend, shuffled(pairs(), serializer, partitions)).glom().collect();
    for (int partition = 0; partition < partitions; partition++) {
      int wanted = partition;
      assertThat(actual.get(partition).stream().map(Tuple2::_2).sorted())
          .isEqualTo(numbers().filter(n -> n % KEYS % partitions == wanted).toList());
    }
  }

  private void assertCombined(String backend, Serializer serializer) {
    for (boolean onMapSide : List.of(true, false)) {
      use(backend);
      JavaPairRDD<Integer, Integer> combined =
          pairs()
              .combineByKey(
                  n -> n,
                  Integer::sum,
                  Integer::sum,
                  new HashPartitioner(3),
                  onMapSide,
                  serializer);
      assertThat(via(backend, combined).collectAsMap()).isEqualTo(sums());
    }
  }

  private void assertSorted(String backend, Serializer serializer) {
    use(backend);
    JavaPairRDD<Integer, Integer> sorted = pairs().mapToPair(Tuple2::swap).sortByKey(false, 3);
    ((ShuffledRDD<?, ?, ?>) sorted.rdd()).setSerializer(serializer);
    assertThat(via(backend, sorted).keys().collect())
        .isEqualTo(numbers().sorted(Comparator.reverseOrder()).toList());
  }

  private List<Serializer> serializers() {
    return List.of(
        new JavaSerializer(spark.context().conf()), new KryoSerializer(spark.context().conf()));
  }

  private SparkSession use(String backend) {
    SparkSession session = session(backend);
    SparkSession.setActiveSession(session);
    return session;
  }

  private JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(spark.context());
  }

  private JavaPairRDD<Integer, Integer> pairs() {
    return context().parallelize(numbers().toList(), MAPS).keyBy(n -> n % KEYS);
  }

  private JavaPairRDD<Integer, byte[]> oneRecord(int size) {
    return context()
        .parallelize(List.of(0), 1)
        .mapToPair(key -> new Tuple2<>(key, randomBytes(size)));
  }

  private static byte[] randomBytes(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  private static Stream<Integer> numbers() {
    return IntStream.range(0, RECORDS).boxed();
  }

  private static Map<Integer, Integer> sums() {
    return numbers().collect(groupingBy(n -> n % KEYS, summingInt(n -> n)));
  }

  private static <V> JavaPairRDD<Integer, V> shuffled(
      JavaPairRDD<Integer, V> input, Serializer serializer, int partitions) {
    JavaPairRDD<Integer, V> shuffled = input.partitionBy(new HashPartitioner(partitions));
    ((ShuffledRDD<?, ?, ?>) shuffled.rdd()).setSerializer(serializer);
    return shuffled;
  }

  private static <K, V> JavaPairRDD<K, V> via(String backend, JavaPairRDD<K, V> shuffled) {
    assertThat(Shuffles.opaqueBackends(shuffled.rdd())).containsExactly(backend);
    return shuffled;
  }

  /** In the first attempt of the stage, one map fails once the other has won. */
  private static final class StageAttemptNumbers
      extends scala.runtime.AbstractFunction1<
          scala.collection.Iterator<Integer>, scala.collection.Iterator<Tuple2<Integer, Integer>>>
      implements Serializable {
    @Override
    public scala.collection.Iterator<Tuple2<Integer, Integer>> apply(
        scala.collection.Iterator<Integer> input) {
      BarrierTaskContext task = BarrierTaskContext.get();
      if (task.stageAttemptNumber() == 0 && task.partitionId() == 1) {
        var tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
        int shuffleId =
            (Integer)
                Collections.max(
                    Scala.list(tracker.shuffleStatuses().keySet()),
                    Comparator.comparingInt(Integer.class::cast));
        Wait.until("the other map", () -> tracker.getNumAvailableOutputs(shuffleId) == 1);
        throw new IllegalStateException("staged");
      }
      return Scala.scalaIterator(List.of(new Tuple2<>(0, task.stageAttemptNumber())).iterator());
    }
  }

  private static final class Unreadable implements Serializable {
    private void readObject(java.io.ObjectInputStream in) throws IOException {
      throw new IOException("unreadable");
    }
  }
}
