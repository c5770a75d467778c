package dev.faro.exchange.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.Glutton;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Another consumer in a map task wants all the memory there is, halfway through the input. */
@Timeout(180)
class MemoryPressureTest {
  private static final int ROWS = 20_000;
  private static final AtomicInteger FRAMES = new AtomicInteger();
  private static final AtomicInteger FRAMES_FORCED = new AtomicInteger();

  @BeforeEach
  void countFrames() {
    FRAMES.set(0);
    FRAMES_FORCED.set(-1);
    Hooks.at(Point.WRITING, call -> FRAMES.incrementAndGet());
  }

  @AfterEach
  void clearHooks() {
    Hooks.clear();
  }

  @ParameterizedTest(name = "off-heap memory: {0}")
  @ValueSource(booleans = {false, true})
  void theBufferIsWrittenOutAndGivesItsMemoryUp(boolean offHeap) {
    try (TestSpark spark =
        TestSpark.start(
            CelebornCluster.shared().sparkSettings(),
            Map.of(
                "spark.memory.offHeap.enabled",
                Boolean.toString(offHeap),
                "spark.memory.offHeap.size",
                "64m"))) {
      for (String backend : List.of(HookedBackend.LOCAL, HookedBackend.CELEBORN)) {
        FRAMES_FORCED.set(-1);
        squeezed(spark, backend).assertExact(backend, ROWS);
        assertThat(FRAMES_FORCED).hasValue(3);
        assertThat(spark.executionMemoryUsed()).isZero();
      }
    }
  }

  /** Spark's hash maps take a failed spill for a lack of memory, and carry on. */
  @Test
  void aWriteThatFailsMeanwhileFailsTheTaskEvenIfTheConsumerCarriesOn() {
    Hooks.at(
        Point.WRITING,
        call -> {
          if (FRAMES.get() == 2) {
            throw new IOException("No space left on device");
          }
        });
    try (TestSpark spark = TestSpark.start()) {
      assertThatThrownBy(squeezed(spark, HookedBackend.LOCAL).data()::collect)
          .hasMessageContaining("No space left on device");
      assertThat(FRAMES).hasValue(2);
      assertThat(LocalFiles.all(spark)).isEmpty();
    }
  }

  private static Query squeezed(TestSpark spark, String backend) {
    SparkSession session = Query.session(spark, backend);
    session
        .udf()
        .register("squeeze", (UDF1<Long, Long>) MemoryPressureTest::squeeze, DataTypes.LongType);
    return new Query(
        session.sql(
            "SELECT /*+ REPARTITION(3, id) */ squeeze(id) AS id, %s FROM range(0, %d, 1, 1)"
                .formatted(Query.TEXT, ROWS)));
  }

  private static Long squeeze(Long id) {
    if (id == ROWS / 2) {
      int before = FRAMES.get();
      new Glutton(TaskContext.get().taskMemoryManager()).takeEverythingAndGiveItBack();
      FRAMES_FORCED.set(FRAMES.get() - before);
    }
    return id;
  }
}
