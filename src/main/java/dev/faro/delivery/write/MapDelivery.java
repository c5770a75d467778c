package dev.faro.delivery.write;

import dev.faro.delivery.CommitProtocol;
import dev.faro.delivery.DeliveryContext;
import dev.faro.delivery.DeliveryOptions;
import dev.faro.delivery.MapOutput;
import dev.faro.frame.FrameWriter;
import dev.faro.shim.Scala;
import dev.faro.spi.Block;
import dev.faro.spi.Generation;
import dev.faro.spi.LostGenerationException;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.storage.BlockManagerId;

/**
 * Runs the write of one map task attempt: it sends the map output to the backend, waits until that
 * is stored, finds out which attempt reducers will read, and commits.
 */
public final class MapDelivery {
  /** Encodes and sends all of a map task's rows. */
  public interface Body {
    Content write(FrameSender sender) throws IOException;
  }

  /**
   * Holds the size and the checksum of the rows before encoding, which only the {@link Body} knows.
   */
  public record Content(long rowBytes, long rowChecksum) {}

  /**
   * Describes the outcome of an attempt.
   *
   * @param winner the output that will be read, which may be another attempt's
   */
  public record Result(MapOutput winner, long blockedNanos) {}

  private final DeliveryContext context;
  private final TaskContext task;
  private final MapAttempt attempt;
  private final ShuffleWriteMetricsReporter metrics;

  public MapDelivery(DeliveryContext context, int mapIndex, ShuffleWriteMetricsReporter metrics) {
    this.context = context;
    this.task = context.task();
    this.attempt = new MapAttempt(mapIndex, task.taskAttemptId());
    this.metrics = metrics;
  }

  public Result run(Body body) throws IOException {
    CommitProtocol commits = context.commits();
    DeliveryOptions options = context.spec().options();
    Generation generation = commits.beginWrite(context.shuffleId(), context.spec(), task);
    BlockManagerId location = commits.location(generation, attempt);
    try (FrameWriter writer = new FrameWriter(options.compression(), context.key());
        MeteredSink sink =
            new MeteredSink(
                commits.backend().openSink(generation, attempt, options.maxBytesInFlight(), task),
                context,
                metrics)) {
      FrameSender sender = new FrameSender(context, attempt, writer, sink, metrics);
      Content content = body.write(sender);
      sender.endPartitions();
      sink.drain();
      requireWholeInput();

      MapOutput own = sender.output(location, attempt.id(), content);
      MapOutput winner = commits.chooseWinner(generation, attempt.mapIndex(), own);
      MapStatus status = winner.status();
      sink.commit(new MapAttempt(attempt.mapIndex(), status.mapId()))
          .ifPresent(
              reference -> status.updateLocation(Block.locate(status.location(), reference)));
      reportWinnersMetrics(own, winner);
      return new Result(winner, sink.blockedNanos());
    } catch (LostGenerationException e) {
      throw context.newFailureClassifier().failWrite(e, location);
    }
  }

  /**
   * Throws if the input may be incomplete. It can end early with no error when the task is killed,
   * or when user code swallows a fetch failure.
   */
  private void requireWholeInput() {
    task.killTaskIfInterrupted();
    if (task.fetchFailed().isDefined()) {
      throw Scala.raise(task.fetchFailed().get());
    }
  }

  /**
   * Replaces this attempt's write metrics with the winner's. AQE plans by them, so they must
   * describe the output that will be read.
   */
  private void reportWinnersMetrics(MapOutput own, MapOutput winner) {
    metrics.decRecordsWritten(own.rows());
    metrics.decBytesWritten(own.storedBytes());
    metrics.incRecordsWritten(winner.rows());
    metrics.incBytesWritten(winner.storedBytes());
  }
}
