package dev.faro.exchange.write;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.faro.delivery.DeliveryContext;
import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.ExecutorCounters;
import dev.faro.delivery.commit.ExecutorCommits;
import dev.faro.delivery.write.BufferMemory;
import dev.faro.delivery.write.MapDelivery;
import dev.faro.delivery.write.ReusableBuffers;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.exchange.ExchangeOptions;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.exchange.SizeEstimateAccumulators;
import dev.faro.partition.Router;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.FrameSink;
import dev.faro.spi.FrameSource;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import dev.faro.spi.ReadRequest;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.Runtimes;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.junit.jupiter.api.Test;

/**
 * Tests how much memory a map task allocates, and how much it reserves from Spark, with the default
 * budget.
 */
class WriteBufferTest extends FaultSuite {
  private static final ExchangeOptions OPTIONS = ExchangeOptions.from(key -> null);
  private static final long BUDGET = OPTIONS.delivery().bufferBytes();
  private static final StructType SCHEMA =
      StructType.fromDDL("a LONG, b LONG, c LONG, d LONG, e LONG, f LONG, g LONG");
  private static final int ROW_BYTES = 64;
  private static final int PARTITIONS = 200;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private record Usage(long allocatedBytes, long claimedBytes, WriteBuffer.Storage storage) {}

  @Override
  protected TestSpark start() {
    return TestSpark.start();
  }

  @Test
  void aLongTaskAllocatesLittleMoreThanItKeeps() throws IOException {
    Usage usage = write(3 * BUDGET);

    assertThat(usage.claimedBytes()).isBetween(BUDGET, BUDGET * 3 / 2);
    assertThat(usage.allocatedBytes()).isBetween(BUDGET, 2 * BUDGET);
  }

  @Test
  void theNextTaskOfAStageAllocatesNoLargeArray() throws IOException {
    WriteBuffer.Storage storage = write(BUDGET / 2).storage();
    ReusableBuffers spares = new ReusableBuffers();
    spares.leave(HandMadeTask.context(), storage);

    Usage next = write(BUDGET / 2, spares);

    assertThat(next.storage().table()).isSameAs(storage.table());
    assertThat(next.allocatedBytes()).isLessThan(BUDGET / 16);
    assertThat(next.claimedBytes()).isGreaterThan(BUDGET / 2);
    assertThat(spares.take(HandMadeTask.context(), WriteBuffer.Storage.class)).isEmpty();
  }

  @Test
  void aShortTaskClaimsLittle() throws IOException {
    assertThat(write(BUDGET / 32).claimedBytes()).isBetween(BUDGET / 32, BUDGET / 8);
  }

  @Test
  void manyTasksTogetherKeepToASmallPartOfTheHeap() throws IOException {
    int tasks = 32;
    List<BufferMemory> others =
        Stream.generate(
                () ->
                    new BufferMemory(
                        HandMadeTask.context(),
                        Runtimes.executor().heapShare(),
                        OPTIONS.delivery(),
                        () -> {}))
            .limit(tasks - 1)
            .toList();
    try {
      assertThat(tasks * write(BUDGET).claimedBytes())
          .isLessThan(Runtime.getRuntime().maxMemory() / 6);
    } finally {
      others.forEach(BufferMemory::close);
    }
  }

  private Usage write(long bytes) throws IOException {
    return write(bytes, new ReusableBuffers());
  }

  private Usage write(long bytes, ReusableBuffers spares) throws IOException {
    AtomicReference<WriteBuffer.Storage> storage = new AtomicReference<>();
    ExchangeMetrics metrics = ExchangeMetrics.create(spark.context());
    DeliverySpec delivery =
        new DeliverySpec("discard", Map.of(), 1, PARTITIONS, false, OPTIONS.delivery(), null);
    ExchangeSpec spec =
        new ExchangeSpec(
            delivery,
            SCHEMA,
            OPTIONS,
            false,
            metrics,
            new SizeEstimateAccumulators(new CollectionAccumulator<>(), null));
    TaskContext task = HandMadeTask.context();
    UnsafeRow row = UnsafeRow.createFromByteArray(ROW_BYTES, SCHEMA.size());
    Router.ByRow router = each -> (int) (each.getLong(0) % PARTITIONS);
    long rows = bytes / ROW_BYTES;
    AtomicLong allocated = new AtomicLong();
    MapDelivery.Body body =
        sender -> {
          FrameCutter cutter = new FrameCutter(spec, sender, 0);
          try (WriteBuffer buffer =
              new WriteBuffer(spec, router, cutter, task, Runtimes.executor().heapShare())) {
            spares.take(task, WriteBuffer.Storage.class).ifPresent(buffer::reuse);
            long before = THREADS.getCurrentThreadAllocatedBytes();
            for (long id = 0; id < rows; id++) {
              row.setLong(0, id);
              buffer.add(row);
            }
            storage.set(buffer.finish());
            allocated.set(THREADS.getCurrentThreadAllocatedBytes() - before);
          }
          return cutter.content();
        };
    DeliveryContext context =
        new DeliveryContext(
            0,
            delivery,
            new ExecutorCommits(new Discard(), SparkEnv.get()),
            null,
            new ExecutorCounters(),
            task);

    MapDelivery.Result result = new MapDelivery(context, 0, metrics.writeReporter(task)).run(body);

    assertThat(result.winner().rows()).isEqualTo(rows);
    return new Usage(allocated.get(), task.taskMetrics().peakExecutionMemory(), storage.get());
  }

  private static final class Discard implements BackendExecutor, FrameSink {
    @Override
    public FrameSink openSink(
        Generation generation, MapAttempt attempt, long maxBytesInFlight, TaskContext task) {
      return this;
    }

    @Override
    public FrameSource openSource(ReadRequest request) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void write(int partition, ByteBuffer frame) {}

    @Override
    public void drain() {}

    @Override
    public Optional<String> commit(MapAttempt winner) {
      return Optional.empty();
    }

    @Override
    public void close() {}
  }
}
