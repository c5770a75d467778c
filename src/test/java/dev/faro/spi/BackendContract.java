package dev.faro.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.executor.TempShuffleReadMetrics;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.storage.BlockManagerId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/**
 * What every backend must do. Extend it in a JUnit 5 test, and supply the fixture: docs/backends.md
 * shows how.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
public abstract class BackendContract {
  private static final int MAPS = 3;
  private static final int PARTITIONS = 4;
  private static final long BYTES_IN_FLIGHT = 256 << 10;

  protected TestSpark spark;
  private BackendDriver driver;
  private BackendExecutor executor;

  /** Clear of the ids that Spark gives to the shuffles of a query. */
  private int nextId = 1000;

  private Generation generation;
  private final Map<Integer, Attempt> committed = new TreeMap<>();

  protected abstract ShuffleBackend backend();

  /** What the application needs to use the backend. */
  protected abstract Map<String, String> settings();

  /** Whether anything of this generation is stored, committed or not. */
  protected abstract boolean holds(Generation generation);

  /** Where readers are told that the output is. */
  protected BlockManagerId writer() {
    return spark.context().env().blockManager().shuffleServerId();
  }

  @BeforeAll
  final void start() {
    spark = TestSpark.start(settings());
    SparkConf conf = spark.context().conf();
    backend().checkSetup(conf);
    assertThat(backend().objection(conf)).isEmpty();
    if (isRemote()) {
      driver = backend().startDriver(conf);
      assertThat(driver.outage()).isEmpty();
    }
    executor = backend().startExecutor(conf);
  }

  @AfterAll
  final void stop() {
    executor.close();
    if (isRemote()) {
      driver.close();
    }
    spark.close();
  }

  @BeforeEach
  final void openGeneration() {
    int id = nextId++;
    committed.clear();
    generation =
        new Generation(
            id,
            id,
            MAPS,
            PARTITIONS,
            isRemote()
                ? driver.register(id, MAPS, PARTITIONS)
                : backend().properties(spark.context().conf()));
  }

  @Test
  void isFoundByNameAndCarriesAQuery() {
    Dataset<Row> query =
        spark
            .session(Map.of("spark.faro.backend", backend().name()))
            .sql("SELECT id % 100, sum(id) FROM range(0, 1000, 1, 3) GROUP BY 1");
    assertThat(query.collectAsList())
        .hasSize(100)
        .allMatch(row -> row.getLong(1) == 4500 + 10 * row.getLong(0));
    assertThat(query.queryExecution().executedPlan().toString())
        .containsPattern("FaroExchange .*backend=" + Pattern.quote(backend().name()) + ",");
  }

  @Test
  void framesComeBackInTheirPartitions() throws IOException {
    commitEveryMap();
    for (int partition = 0; partition < PARTITIONS; partition++) {
      assertReads(0, MAPS, partition, partition + 1, MAPS);
    }
  }

  @Test
  void partitionsMayBeWrittenManyTimesInAnyOrder() throws IOException {
    Random random = new Random(1);
    for (int map = 0; map < MAPS; map++) {
      Attempt attempt = new Attempt(map);
      for (int frame = 0; frame < 300; frame++) {
        attempt.write(random.nextInt(PARTITIONS), frame % 50 == 0 ? 70_000 : random.nextInt(3000));
      }
      attempt.finish();
    }
    assertReads(0, MAPS, 0, PARTITIONS, MAPS * 300);
    assertThat(read(0, MAPS, 2, 3)).isNotEmpty().isEqualTo(written(0, MAPS, 2, 3));
  }

  @Test
  void mapsAndPartitionsMayBeEmpty() throws IOException {
    new Attempt(0).finish();
    new Attempt(1).write(2, 100).finish();
    new Attempt(2).finish();
    assertReads(0, MAPS, 0, PARTITIONS, 1);
  }

  @Test
  void aShuffleWithNoFramesCommitsAndIsRemoved() throws IOException {
    for (int map = 0; map < MAPS; map++) {
      new Attempt(map).finish();
    }
    remove();
    Wait.until("the shuffle to go", () -> !holds(generation));
  }

  @Test
  void aFrameLargerThanEveryBoundTravelsWhole() throws IOException {
    new Attempt(0).write(1, 10).write(1, 20 << 20).write(0, 10).write(1, 10).finish();
    new Attempt(1).finish();
    new Attempt(2).finish();
    assertReads(0, MAPS, 0, PARTITIONS, 4);
  }

  @Test
  void aLentBufferMayBeOverwrittenAtOnce() throws IOException {
    byte[] lent = new byte[1 << 20];
    for (int map = 0; map < MAPS; map++) {
      Attempt attempt = new Attempt(map);
      for (int size : new int[] {10, 30_000, 500_000, 10, 65_000, 65_000}) {
        attempt.write(size % PARTITIONS, size, lent);
        Arrays.fill(lent, (byte) -1);
      }
      attempt.finish();
    }
    assertReads(0, MAPS, 0, PARTITIONS, MAPS * 6);
  }

  @ParameterizedTest(name = "maps {0} to {1}, partitions {2} to {3}")
  @CsvSource({"0,3,1,3", "0,3,0,4", "0,1,0,4", "1,2,2,3", "0,2,1,4", "1,3,0,1", "2,3,0,4"})
  void rangesAreExact(int startMap, int endMap, int start, int end) throws IOException {
    commitEveryMap();
    assertReads(startMap, endMap, start, end, (endMap - startMap) * (end - start));
    assertReads(0, MAPS, start, end, MAPS * (end - start));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyTheWinningAttemptIsRead(boolean olderWins) throws IOException {
    Attempt older = new Attempt(0).write(0, 100).write(1, 100);
    Attempt newer = new Attempt(0).write(1, 200).write(2, 200);
    Attempt winner = olderWins ? older : newer;
    Attempt loser = olderWins ? newer : older;
    winner.finish();
    loser.sink.drain();
    loser.sink.commit(isService() ? winner.id : loser.id);
    loser.sink.close();
    new Attempt(1).writeEveryPartition().finish();
    new Attempt(2).finish();
    assertReads(0, MAPS, 0, PARTITIONS, 2 + PARTITIONS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAbortedAttemptIsNeverRead(boolean drained) throws IOException {
    Attempt aborted = new Attempt(0).write(1, 500_000).writeEveryPartition();
    if (drained) {
      aborted.sink.drain();
    }
    aborted.sink.close();
    if (!isRemote()) {
      assertThat(holds(generation)).isFalse();
    }
    commitEveryMap();
    assertReads(0, MAPS, 0, PARTITIONS, MAPS * PARTITIONS);
  }

  @Test
  void aServiceKeepsADrainedAttemptForAnotherToCommit() throws IOException {
    assumeTrue(isService(), "applies to services only");
    Attempt dead = new Attempt(0).writeEveryPartition();
    dead.sink.drain();
    dead.sink.close();
    try (FrameSink retry = new Attempt(0).write(0, 5).sink) {
      retry.drain();
      retry.commit(dead.id);
    }
    committed.put(0, dead);
    new Attempt(1).finish();
    new Attempt(2).finish();
    assertReads(0, MAPS, 0, PARTITIONS, PARTITIONS);
  }

  @Test
  void closingAgainLosesNothing() throws IOException {
    commitEveryMap();
    for (Attempt attempt : committed.values()) {
      attempt.sink.close();
    }
    assertReads(0, MAPS, 0, PARTITIONS, MAPS * PARTITIONS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSourceMayBeClosedEarly(boolean started) throws Exception {
    for (int map = 0; map < MAPS; map++) {
      new Attempt(map).write(0, 2 << 20).finish();
    }
    TaskContextImpl task = HandMadeTask.context();
    FrameSource source = open(0, MAPS, 0, 1, task);
    if (started) {
      assertThat(source.next().frames().readNBytes(10)).hasSize(10);
    }
    Wait.result(
        Wait.inBackground(
            () -> {
              source.close();
              return true;
            }));
    source.close();
    task.markTaskCompleted(Option.empty());
    String home = backend().getClass().getPackageName();
    Wait.until(
        "the backend's threads to rest",
        () ->
            Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> !thread.getKey().equals(Thread.currentThread()))
                .flatMap(thread -> Arrays.stream(thread.getValue()))
                .noneMatch(frame -> frame.getClassName().startsWith(home)));
    assertReads(0, MAPS, 0, 1, MAPS);
  }

  @Test
  void removalLeavesNothingAndSparesOtherShuffles() throws IOException {
    commitEveryMap();
    assertReads(0, MAPS, 0, 1, MAPS);
    Generation other = generation;
    openGeneration();
    new Attempt(0).writeEveryPartition().finish();
    try (FrameSink unfinished = new Attempt(1).writeEveryPartition().sink) {
      unfinished.drain();
    }
    Wait.until("both shuffles to be stored", () -> holds(generation) && holds(other));
    remove();
    Wait.until("the shuffle to go", () -> !holds(generation));
    assertThat(holds(other)).isTrue();
  }

  private boolean isRemote() {
    return backend().storage() != ShuffleBackend.Storage.EXECUTOR;
  }

  private boolean isService() {
    return backend().storage() == ShuffleBackend.Storage.SERVICE;
  }

  private void remove() {
    if (isRemote()) {
      driver.remove(generation.id());
      executor.forget(generation.id());
    } else {
      spark.context().env().shuffleManager().unregisterShuffle(generation.shuffleId());
    }
  }

  private void commitEveryMap() throws IOException {
    for (int map = 0; map < MAPS; map++) {
      new Attempt(map).writeEveryPartition().finish();
    }
  }

  private void assertReads(int startMap, int endMap, int start, int end, int frames)
      throws IOException {
    assertThat(read(startMap, endMap, start, end))
        .hasSize(frames)
        .isEqualTo(written(startMap, endMap, start, end));
  }

  private List<String> written(int startMap, int endMap, int start, int end) {
    return IntStream.range(startMap, endMap)
        .mapToObj(committed::get)
        .flatMap(attempt -> attempt.frames.subMap(start, end).values().stream())
        .flatMap(List::stream)
        .sorted()
        .toList();
  }

  private List<String> read(int startMap, int endMap, int start, int end) throws IOException {
    List<String> frames = new ArrayList<>();
    TaskContextImpl task = HandMadeTask.context();
    try (FrameSource source = open(startMap, endMap, start, end, task)) {
      for (FrameSource.Part part = source.next(); part != null; part = source.next()) {
        ByteBuffer bytes = ByteBuffer.wrap(part.frames().readAllBytes());
        while (bytes.hasRemaining()) {
          int length = bytes.getInt(bytes.position());
          frames.add(fingerprint(bytes.slice(bytes.position(), length)));
          bytes.position(bytes.position() + length);
        }
      }
    } finally {
      task.markTaskCompleted(Option.empty());
    }
    return frames.stream().sorted().toList();
  }

  private FrameSource open(int startMap, int endMap, int start, int end, TaskContext task)
      throws IOException {
    List<Block> blocks = new ArrayList<>();
    for (int map = startMap; map < endMap; map++) {
      Attempt attempt = committed.get(map);
      for (int partition : attempt.frames.subMap(start, end).keySet()) {
        blocks.add(new Block(attempt.location(), attempt.id, partition, 1000));
      }
    }
    return executor.openSource(
        new ReadRequest(generation, startMap, endMap, blocks, task, new TempShuffleReadMetrics()));
  }

  private static String fingerprint(ByteBuffer frame) {
    return frame.remaining() + " bytes, hash " + frame.hashCode();
  }

  /** Writes frames of random bytes that start with their length. */
  private final class Attempt {
    final MapAttempt id;
    final FrameSink sink;
    final java.util.NavigableMap<Integer, List<String>> frames = new TreeMap<>();
    private final Random random;
    private Optional<String> reference = Optional.empty();

    Attempt(int map) throws IOException {
      TaskContext task = HandMadeTask.context();
      id = new MapAttempt(map, task.taskAttemptId());
      sink = executor.openSink(generation, id, BYTES_IN_FLIGHT, task);
      random = new Random(id.id());
    }

    Attempt writeEveryPartition() throws IOException {
      for (int partition = 0; partition < PARTITIONS; partition++) {
        write(partition, 100);
      }
      return this;
    }

    Attempt write(int partition, int size) throws IOException {
      return write(partition, size, new byte[size + 16]);
    }

    /** Neither the buffer's offset nor its position is zero. */
    Attempt write(int partition, int size, byte[] array) throws IOException {
      random.nextBytes(array);
      int length = Integer.BYTES + size;
      ByteBuffer frame = ByteBuffer.wrap(array).slice(3, 5 + length).position(5).putInt(5, length);
      frames.computeIfAbsent(partition, unused -> new ArrayList<>()).add(fingerprint(frame));
      sink.write(partition, frame);
      return this;
    }

    void finish() throws IOException {
      try (sink) {
        sink.drain();
        reference = sink.commit(id);
      }
      committed.put(id.mapIndex(), this);
    }

    BlockManagerId location() {
      return reference.map(given -> Block.locate(writer(), given)).orElse(writer());
    }
  }
}
