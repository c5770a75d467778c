package dev.faro.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.SparkOutOfMemoryError;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** A consumer that makes every other one of its task spill. */
public final class Glutton extends MemoryConsumer {
  public Glutton(TaskMemoryManager memory) {
    super(memory, memory.pageSizeBytes(), MemoryMode.ON_HEAP);
  }

  /** {@code squeeze(id)} gives its id, and at 5000 makes its task spill. */
  public static void registerSqueeze(SparkSession session) {
    UDF1<Long, Long> squeeze =
        id -> {
          if (id == 5000) {
            new Glutton(TaskContext.get().taskMemoryManager()).takeEverythingAndGiveItBack();
          }
          return id;
        };
    session
        .udf()
        .register("squeeze", functions.udf(squeeze, DataTypes.LongType).asNondeterministic());
  }

  public void takeEverythingAndGiveItBack() {
    try {
      long granted = acquireMemory(1L << 40);
      assertThat(taskMemoryManager.getMemoryConsumptionForThisTask()).isEqualTo(granted);
      freeMemory(granted);
    } catch (SparkOutOfMemoryError refused) {
      // What was granted before the failed spill is on no consumer's account.
      taskMemoryManager.releaseExecutionMemory(
          taskMemoryManager.getMemoryConsumptionForThisTask() - bufferBytes(), this);
    }
  }

  private long bufferBytes() {
    return ((Set<?>) Fields.read(taskMemoryManager, "consumers"))
        .stream().mapToLong(consumer -> ((MemoryConsumer) consumer).getUsed()).sum();
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) {
    return 0;
  }
}
