package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A stage whose input comes in another order on every attempt loses its output, after one of the
 * two tasks that read it has finished.
 */
class IndeterminateStageTest extends FaultSuite {
  private static final int ROWS = 1000;

  enum Dealing {
    ROUND_ROBIN,
    SORTED_ROUND_ROBIN,
    RANDOM_KEYS
  }

  @Override
  protected TestSpark start() {
    return TestSpark.start(CelebornCluster.shared().sparkSettings());
  }

  static Stream<org.junit.jupiter.params.provider.Arguments> indeterminate() {
    return Stream.of(HookedBackend.LOCAL, HookedBackend.CELEBORN)
        .flatMap(
            backend ->
                Stream.of(Dealing.ROUND_ROBIN, Dealing.RANDOM_KEYS)
                    .map(
                        dealing ->
                            org.junit.jupiter.params.provider.Arguments.of(backend, dealing)));
  }

  @ParameterizedTest
  @MethodSource("indeterminate")
  void aLaterMapStageIsRolledBack(String backend, Dealing dealing) {
    Query query =
        new Query(
            dealt(backend, dealing)
                .mapPartitions((MapPartitionsFunction<Long, Long>) ids -> ids, Encoders.LONG())
                .repartition(3, functions.col("value"))
                .toDF());
    List<Integer> reads = loseOutputOf(query.exchanges().get(1).shuffleDependency().shuffleId());

    assertThat(query.rowsVia(backend)).hasSize(ROWS).doesNotHaveDuplicates();

    assertThat(log.fetchFailures()).hasSize(1);
    assertThat(reads).containsExactlyInAnyOrder(0, 0, 1, 1);
  }

  @ParameterizedTest
  @MethodSource("indeterminate")
  void aResultThatIsPartlyDeliveredAbortsTheJob(String backend, Dealing dealing) {
    Query query = new Query(dealt(backend, dealing).toDF());
    loseOutputOf(query.shuffleId());

    assertThatThrownBy(query.data()::collect).hasMessageContaining("indeterminate output");

    query.assertCarriedBy(backend);
    assertThat(log.fetchFailures()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {HookedBackend.LOCAL, HookedBackend.CELEBORN})
  void sortedRoundRobinStaysExactWithNoRollback(String backend) {
    Query query = new Query(dealt(backend, Dealing.SORTED_ROUND_ROBIN).toDF());
    List<Integer> reads = loseOutputOf(query.shuffleId());

    assertThat(query.rowsVia(backend)).hasSize(ROWS).doesNotHaveDuplicates();

    assertThat(log.runsOf(query.shuffleId())).isEqualTo(2);
    assertThat(reads).containsExactlyInAnyOrder(0, 1, 1);
  }

  private Dataset<Long> dealt(String backend, Dealing dealing) {
    SparkSession session = session(backend);
    session.conf().set("spark.sql.execution.sortBeforeRepartition", dealing != Dealing.ROUND_ROBIN);
    Dataset<Long> unordered =
        session
            .range(0, ROWS, 1, 2)
            .repartition(2, functions.col("id"))
            .mapPartitions(
                (MapPartitionsFunction<Long, Long>) IndeterminateStageTest::reorder,
                Encoders.LONG());
    return dealing == Dealing.RANDOM_KEYS
        ? unordered.repartition(2, functions.rand(7))
        : unordered.repartition(2);
  }

  private static Iterator<Long> reorder(Iterator<Long> input) {
    List<Long> ids = new ArrayList<>();
    input.forEachRemaining(ids::add);
    Collections.shuffle(ids, new Random(TaskContext.get().stageAttemptNumber()));
    return ids.iterator();
  }

  /** Returns the index of every task that comes to read the shuffle. */
  private List<Integer> loseOutputOf(int shuffleId) {
    List<Integer> reads = new CopyOnWriteArrayList<>();
    Hooks.at(
        Point.OPENING_SOURCE,
        call -> {
          if (call.generation().shuffleId() == shuffleId) {
            reads.add(call.task().partitionId());
            if (call.is(1, 0)) {
              log.awaitAnySuccessIn(call.task().stageId());
              throw call.lostInput();
            }
          }
        });
    return reads;
  }
}
