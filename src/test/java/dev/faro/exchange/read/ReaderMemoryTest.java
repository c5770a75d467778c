package dev.faro.exchange.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.lang.management.ManagementFactory;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a reduce task holds, and tells Spark of. */
class ReaderMemoryTest extends FaultSuite {
  private static final int MEGABYTE = 1 << 20;
  private static final int ROWS_PER_MEGABYTE = 100;

  @Override
  protected TestSpark start() {
    return TestSpark.start(CelebornCluster.shared().sparkSettings());
  }

  @ParameterizedTest(name = "on {0}, read to their ends: {1}")
  @CsvSource({"local, true", "local, false", "celeborn, true", "celeborn, false"})
  void aTaskHoldsNothingOfItsEarlierPartitions(String backend, boolean whole) {
    int partitions = 100;
    Query query = shuffle(backend, partitions, partitions);

    List<Integer> read =
        rows(query)
            .mapPartitions(
                rows -> List.of(whole ? count(rows) : rows.next().numFields()).iterator())
            .coalesce(1)
            .mapPartitions(
                each -> {
                  long before = usedHeap();
                  int count = count(each);
                  Wait.until("the readers' memory", () -> usedHeap() < before + 32 * MEGABYTE);
                  return List.of(count).iterator();
                })
            .collect();

    assertThat(read).containsExactly(partitions);
    query.assertCarriedBy(backend);
  }

  @Test
  void aReaderClaimsItsBuffersAndYieldsToAnOperatorThatRunsShort() {
    Query query = shuffle("local", 12, 1);

    List<Long> claims =
        rows(query)
            .mapPartitions(
                rows -> {
                  TaskMemoryManager memory = TaskContext.get().taskMemoryManager();
                  rows.next();
                  long reading = memory.getMemoryConsumptionForThisTask();
                  long withheld = new Operator(memory).whatItIsDenied();
                  return List.of(reading, withheld, 1L + count(rows)).iterator();
                })
            .collect();

    assertThat(claims.get(0)).as("a frame and its rows").isBetween(7L * MEGABYTE, 16L * MEGABYTE);
    assertThat(claims.get(1)).isZero();
    assertThat(claims.get(2)).isEqualTo(12 * ROWS_PER_MEGABYTE);
    query.assertCarriedBy("local");
  }

  private Query shuffle(String backend, int megabytes, int partitions) {
    return new Query(
        session(backend)
            .range(0, (long) megabytes * ROWS_PER_MEGABYTE, 1, 1)
            .selectExpr("id", "concat(id, repeat('x', %d))".formatted(MEGABYTE / ROWS_PER_MEGABYTE))
            .repartition(partitions, functions.col("id")));
  }

  private static JavaRDD<InternalRow> rows(Query query) {
    return query.data().queryExecution().toRdd().toJavaRDD();
  }

  private static int count(Iterator<?> items) {
    int count = 0;
    for (; items.hasNext(); items.next()) {
      count++;
    }
    return count;
  }

  private static long usedHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static final class Operator extends MemoryConsumer {
    Operator(TaskMemoryManager memory) {
      super(memory, memory.pageSizeBytes(), MemoryMode.ON_HEAP);
    }

    /** Asks for everything. */
    long whatItIsDenied() {
      long granted = acquireMemory(1L << 40);
      long denied = taskMemoryManager.getMemoryConsumptionForThisTask() - granted;
      freeMemory(granted);
      return denied;
    }

    @Override
    public long spill(long size, MemoryConsumer trigger) {
      return 0;
    }
  }
}
