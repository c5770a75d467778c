package dev.faro.exchange.read;

import dev.faro.column.Table;
import dev.faro.delivery.read.FrameReceiver;
import dev.faro.delivery.read.ReadRange;
import dev.faro.encoding.TableDecoder;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.frame.Payload;
import dev.faro.operator.TableStream;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.util.Thresholds;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one reduce task's frames of an exchange into tables. Small frames are decoded into one
 * table until it is a full batch, since work per batch is what would otherwise dominate at
 * thousands of reducers.
 */
final class ReduceReader implements TableStream {
  /** A batch of long values ends early, while it is still in the cache for its consumer. */
  private static final long MAX_BATCH_BYTES = Thresholds.of(512 << 10, 1024);

  /** The arrays of a very long row are dropped, or the next such row would copy them to grow. */
  private static final long MAX_KEPT_BYTES = 16 << 20;

  /**
   * Spark's operators keep their input until the task ends, so a read that has ended drops this.
   */
  private record Decoding(TableDecoder decoder, Table table) {}

  private final ExchangeSpec spec;
  private final FrameReceiver frames;
  private @Nullable Decoding decoding;
  private @Nullable ByteBuffer message;

  ReduceReader(int shuffleId, ExchangeSpec spec, ReadRange range, TaskContext task) {
    this.spec = spec;
    this.decoding = new Decoding(new TableDecoder(Payload.MAX_BYTES), new Table(spec.types()));
    this.frames =
        ExecutorRuntime.of(SparkEnv.get())
            .newReceiver(
                shuffleId, spec.delivery(), range, task, spec.metrics().readReporter(task));
  }

  @Override
  public @Nullable Table next() {
    Decoding open = decoding;
    if (open == null) {
      return null;
    }
    Table batch = open.table;
    batch.clearKeeping(MAX_KEPT_BYTES);
    int batchRows = spec.options().batchRows();

    receive(
        () -> batch.rows() >= batchRows || batch.usedBytes() >= MAX_BATCH_BYTES,
        frame -> open.decoder.decode(frame, batch));
    return batch.rows() > 0 ? batch : null;
  }

  /** As {@link #next()}, but the next {@code arrow} frame's record batch, which is not decoded. */
  @Nullable ByteBuffer nextMessage() {
    message = null;
    receive(() -> message != null, frame -> message = TableDecoder.arrowMessage(frame));
    return message;
  }

  /** Ends the read early. It must not be read again. */
  @Override
  public void close() {
    decoding = null;
    frames.close();
  }

  ExchangeSpec spec() {
    return spec;
  }

  private void receive(BooleanSupplier enough, FrameReceiver.Use decode) {
    boolean more =
        frames.receive(
            enough,
            frame -> {
              long start = System.nanoTime();
              decode.accept(frame);
              spec.metrics().decodeTime().add(System.nanoTime() - start);
            });
    if (!more) {
      decoding = null;
    } else if (decoding != null) {
      frames.claimMemory(decoding.table.heapBytes());
    }
  }
}
