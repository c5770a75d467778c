package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Whichever attempts of a map run, one is read, and Spark's figures describe that one. */
class AttemptsTest extends FaultSuite {
  private static final String BACKEND = HookedBackend.CELEBORN;

  private record Outcome(List<String> rows, List<Long> sizes, long rowCount, long dataSize) {}

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        CelebornCluster.shared().sparkSettings(), Map.of("spark.master", "local[2,4]"));
  }

  @ParameterizedTest
  @EnumSource(names = {"SINK_OPENED", "DRAINING", "DRAINED"})
  void aTwinThatFinishesFirstWinsThoughSparkAcceptsTheOther(Point overtakenAt) {
    Outcome expected = outcomeOfAttempt(BACKEND, 1);
    Query query = differingByAttempt(BACKEND);
    ShuffleDependency<?, ?, ?> dependency = query.dependency();
    AtomicLong twinId = new AtomicLong();
    Hooks.at(
        overtakenAt,
        call -> {
          if (call.is(0, 0)) {
            twinId.set(Wait.result(HandMadeTask.startTwin(dependency, call.task())).mapId());
          }
        });

    assertThat(outcome(query, BACKEND)).isEqualTo(expected);
    assertThat(query.statuses().get(0).mapId()).isEqualTo(twinId.get());
    assertThat(log.failures()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    BACKEND + ", CLAIMED",
    BACKEND + ", COMMITTED",
    HookedBackend.LOCAL + ", DRAINED",
    HookedBackend.LOCAL + ", COMMITTED"
  })
  void aTwinThatDoesNotWinChangesNothing(String backend, Point runsAt) {
    Outcome expected = outcomeOfAttempt(backend, 0);
    Query query = differingByAttempt(backend);
    ShuffleDependency<?, ?, ?> dependency = query.dependency();
    AtomicReference<MapStatus> twin = new AtomicReference<>();
    Hooks.at(
        runsAt,
        call -> {
          if (call.is(0, 0)) {
            twin.set(Wait.result(HandMadeTask.startTwin(dependency, call.task())));
          }
        });

    assertThat(outcome(query, backend)).isEqualTo(expected);
    boolean reportsTheWinner = twin.get().mapId() == query.statuses().get(0).mapId();
    assertThat(reportsTheWinner).isEqualTo(backend.equals(BACKEND));
    assertThat(log.failures()).isEmpty();
  }

  /** Workers then tell the loser that its map has ended, and the client drops its pushes. */
  @Test
  void aTwinThatStartsAfterTheStageEndedReportsTheWinnersSizes() throws Exception {
    Query query = differingByAttempt(BACKEND);
    AtomicReference<TaskContext> original = new AtomicReference<>();
    Hooks.at(
        Point.COMMITTED,
        call -> {
          if (call.is(0, 0)) {
            original.set(call.task());
          }
        });
    List<String> rows = query.rowsVia(BACKEND);

    MapStatus twin = Wait.result(HandMadeTask.startTwin(query.dependency(), original.get()));

    assertThat(sizes(twin).toList())
        .isEqualTo(sizes(query.statuses().get(0)).toList())
        .doesNotContain(0L);
    assertThat(query.rowsVia(BACKEND)).isEqualTo(rows);
    assertThat(log.failures()).isEmpty();
  }

  @ParameterizedTest(name = "on {0}, death at {1} leaves attempt {2}")
  @CsvSource({
    BACKEND + ", DRAINED, 1",
    BACKEND + ", CLAIMED, 0",
    BACKEND + ", COMMITTED, 0",
    HookedBackend.LOCAL + ", CLAIMED, 1",
    HookedBackend.LOCAL + ", COMMITTED, 1"
  })
  void aRetryReportsTheWinner(String backend, Point death, int winner) {
    Outcome expected = outcomeOfAttempt(backend, winner);
    Query query = differingByAttempt(backend);
    Hooks.at(
        death,
        call -> {
          if (call.is(0, 0)) {
            throw new IOException("sudden death");
          }
        });

    assertThat(outcome(query, backend)).isEqualTo(expected);
    assertThat(log.failures()).singleElement().asString().contains("sudden death");
    assertThat(log.runsOf(query.shuffleId())).isEqualTo(1);
  }

  private Query differingByAttempt(String backend) {
    return query(backend, () -> TaskContext.get().attemptNumber());
  }

  /** What an undisturbed run gives, when map 0 writes what this attempt of it would. */
  private Outcome outcomeOfAttempt(String backend, int attempt) {
    return outcome(query(backend, () -> TaskContext.getPartitionId() == 0 ? attempt : 0), backend);
  }

  private Query query(String backend, UDF0<Integer> attempt) {
    SparkSession session = session(backend);
    session
        .udf()
        .register("attempt", functions.udf(attempt, DataTypes.IntegerType).asNondeterministic());
    return new Query(
        session.sql(
            "SELECT /*+ REPARTITION(3, id) */ id, attempt() FROM range(0, 2000, 1, 2) WHERE id % (1 + 6 * attempt()) = 0"));
  }

  private static Outcome outcome(Query query, String backend) {
    List<String> rows = query.rowsVia(backend);
    Statistics statistics = query.exchange().runtimeStatistics();
    assertThat(statistics.rowCount().get().longValue()).isEqualTo(rows.size());
    return new Outcome(
        rows,
        query.statuses().stream().flatMap(AttemptsTest::sizes).toList(),
        statistics.rowCount().get().longValue(),
        statistics.sizeInBytes().longValue());
  }

  private static Stream<Long> sizes(MapStatus status) {
    return IntStream.range(0, 3).mapToObj(status::getSizeForBlock);
  }
}
