package dev.faro.api;

import static dev.faro.api.ArrowBytes.direct;
import static dev.faro.api.ArrowBytes.maps;
import static dev.faro.api.ArrowBytes.push;
import static dev.faro.api.ArrowBytes.shuffleOf;
import static dev.faro.api.ArrowBytes.streams;
import static dev.faro.testing.Rows.bytesByPartition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the API through which native engines write and read shuffles as Arrow bytes. */
class ArrowShuffleTest extends FaultSuite {
  private static final StructType IDS = StructType.fromDDL("id LONG");
  private static final AtomicReference<ArrowPusher> PUSHER = new AtomicReference<>();
  private static final AtomicReference<Throwable> SEEN = new AtomicReference<>();

  @Override
  protected TestSpark start() {
    // In local mode a fetch failure drops the only block manager, and large results with it.
    return TestSpark.start(
        CelebornCluster.shared().sparkSettings(), Map.of("spark.task.maxDirectResultSize", "64m"));
  }

  @ParameterizedTest
  @CsvSource({"local, packed", "celeborn, arrow", "flight, arrow"})
  void streamsGoBackInAsTheSameRows(String backend, String encoding) {
    SparkSession session = session(backend);
    session.conf().set("spark.faro.frame.encoding", encoding);
    Dataset<Row> query =
        session.sql(
            """
            SELECT /*+ REPARTITION(4, k) */ * FROM (SELECT id % 3 AS k, if(id % 7 = 0, NULL, hex(id)),
              cast(id / 7 AS DECIMAL(30, 5)), make_interval(0, 1, 0, int(id)), NULL,
              if(id % 5 = 0, NULL, array(named_struct('m', map(id, array(id / 2, NULL)))))
            FROM range(0, 5000, 1, 3))
            """);
    ArrowShuffle read = shuffleOf(query);
    ArrowShuffle written = push(session, query.schema(), streams(read));
    ArrowShuffle again = push(session, query.schema(), streams(written));

    assertThat(List.of(read.backend(), written.backend())).containsOnly(backend);
    List<List<String>> expected = bytesByPartition(read.rows());
    assertThat(expected.stream().mapToInt(List::size).sum()).isEqualTo(5000);
    assertThat(expected).anyMatch(List::isEmpty);
    assertThat(bytesByPartition(written.rows())).isEqualTo(expected);
    assertThat(bytesByPartition(again.rows())).isEqualTo(expected);
  }

  @Test
  void sparksOwnExchangeIsNoArrowShuffle() {
    Dataset<Row> query = spark.stockSession().range(5).toDF().repartition(2);
    assertThat(ArrowShuffle.of(query.queryExecution().sparkPlan())).isEmpty();
  }

  @Test
  void manyThreadsMayPushAtOnce() {
    byte[] hundred = ids(100);
    ArrowShuffle shuffle =
        ArrowShuffle.write(
            maps(session("celeborn"), 2),
            IDS,
            3,
            (input, pusher) -> {
              List<Future<Boolean>> threads = new ArrayList<>();
              for (int thread = 0; thread < 4; thread++) {
                threads.add(
                    Wait.inBackground(
                        () -> {
                          for (int batch = 0; batch < 30; batch++) {
                            pusher.push(batch % 3, direct(hundred));
                          }
                          return true;
                        }));
              }
              threads.forEach(ArrowShuffleTest::failureOf);
            });
    assertThat(bytesByPartition(shuffle.rows())).map(List::size).containsExactly(8000, 8000, 8000);
  }

  @Test
  void aLargeBatchIsCutToTheFrameSize() {
    byte[] large = ids(4000);
    List<Integer> frameBytes = new CopyOnWriteArrayList<>();
    Hooks.at(Point.WRITING, call -> frameBytes.add(call.frame().remaining()));
    SparkSession session = session(HookedBackend.LOCAL);
    session.conf().set("spark.faro.frame.maxSize", "4k");
    assertThat(push(session, IDS, List.of(large)).rows().count()).isEqualTo(4000);
    assertThat(frameBytes).hasSizeGreaterThan(15).allMatch(bytes -> bytes <= 4096);
  }

  @Test
  void badInputFailsTheTaskEvenIfTheEngineHidesIt() {
    byte[] sound = ids(10);
    assertRefused(IDS, 2, sound, "must be from 0 to 1");
    assertRefused(IDS, 0, Arrays.copyOf(sound, sound.length - 20), "cut short");
    assertRefused(IDS, 0, new byte[64], "do not start an Arrow IPC message");
    assertRefused(StructType.fromDDL("id INT"), 0, sound, "field `id` is Int(64, true) instead of");
    assertRefused(StructType.fromDDL("a LONG, b LONG"), 0, sound, "1 fields instead of 2");
  }

  @Test
  void aPushAfterTheTaskIsRefused() {
    byte[] sound = ids(10);
    ArrowProducer<Integer> leaking = (input, pusher) -> PUSHER.set(pusher);
    assertThat(ArrowShuffle.write(maps(session("local"), 1), IDS, 1, leaking).rows().count())
        .isZero();
    assertThatThrownBy(() -> PUSHER.get().push(0, direct(sound))).hasMessageContaining("has ended");
  }

  @Test
  void aKillReachesTheEnginesThread() throws Exception {
    byte[] sound = ids(10);
    SEEN.set(null);
    CountDownLatch pushing = new CountDownLatch(1);
    Hooks.at(Point.WRITING, call -> pushing.countDown());
    ArrowShuffle shuffle =
        ArrowShuffle.write(
            maps(session(HookedBackend.LOCAL), 1),
            IDS,
            1,
            (input, pusher) -> {
              PUSHER.set(pusher);
              Future<Boolean> engine =
                  Wait.inBackground(
                      () -> {
                        while (true) {
                          pusher.push(0, direct(sound));
                        }
                      });
              SEEN.set(failureOf(engine));
            });
    Future<Long> job = Wait.inBackground(() -> shuffle.rows().count());
    Wait.on(pushing);
    assertThat(PUSHER.get().isCancelled()).isFalse();
    spark.context().cancelAllJobs();
    assertThat(failureOf(job)).hasMessageContaining("cancelled");
    Wait.until("the engine to stop", () -> SEEN.get() != null);
    assertThat(SEEN.get()).isInstanceOf(TaskKilledException.class);
    assertThat(PUSHER.get().isCancelled()).isTrue();
  }

  @Test
  void lostDataIsComputedAgainEvenIfTheEngineHidesTheError() throws IOException {
    Query query = Query.shuffle(session("flight"), 500, 2, 2);
    ArrowShuffle shuffle = shuffleOf(query.data());
    List<Integer> whole = streams(shuffle).stream().map(bytes -> bytes.length).toList();
    Files.delete(LocalFiles.of(spark, query.shuffleId()).get(0).toPath());

    List<Integer> read =
        shuffle
            .streams()
            .toJavaRDD()
            .map(
                stream -> {
                  Future<byte[]> engine = Wait.inBackground(() -> ArrowBytes.readAll(stream));
                  return failureOf(engine) == null ? engine.get().length : 0;
                })
            .collect();
    assertThat(read).isEqualTo(whole);
    assertThat(log.fetchFailures()).isNotEmpty();
  }

  private void assertRefused(StructType schema, int partition, byte[] bytes, String reason) {
    ArrowShuffle shuffle =
        ArrowShuffle.write(
            maps(session("local"), 1),
            schema,
            2,
            (input, pusher) -> {
              try {
                pusher.push(partition, direct(bytes));
              } catch (IllegalArgumentException hidden) {
                // As a careless engine might.
              }
            });
    assertThatThrownBy(() -> shuffle.rows().count()).hasMessageContaining(reason);
  }

  private byte[] ids(int rows) {
    return streams(shuffleOf(session("local").range(rows).toDF().repartition(1))).get(0);
  }

  private static Throwable failureOf(Future<?> work) {
    try {
      Wait.result(work);
      return null;
    } catch (ExecutionException e) {
      return e.getCause();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
