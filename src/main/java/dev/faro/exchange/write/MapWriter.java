package dev.faro.exchange.write;

import dev.faro.delivery.MapOutput;
import dev.faro.delivery.Triage;
import dev.faro.delivery.commit.CommitProtocol;
import dev.faro.exchange.ExchangeMetrics;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.shim.Scala;
import dev.faro.shim.WriteProcessor;
import dev.faro.spi.Block;
import dev.faro.spi.FrameSink;
import dev.faro.spi.Generation;
import dev.faro.spi.LostGenerationException;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import scala.Product2;
import scala.collection.Iterator;

/** A map task from start to end: write, drain, settle on a winner, commit. */
public final class MapWriter extends WriteProcessor {
  private static final long serialVersionUID = 1L;

  private final ExchangeSpec spec;

  public MapWriter(ExchangeSpec spec) {
    this.spec = spec;
  }

  public ExchangeSpec spec() {
    return spec;
  }

  @Override
  protected MapStatus writeMap(Iterator<?> records, int shuffleId, int mapIndex, TaskContext task) {
    MapInput input = (MapInput) ((Product2<?, ?>) records.next())._2();
    try {
      return write(input, shuffleId, new MapAttempt(mapIndex, task.taskAttemptId()), task);
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  private MapStatus write(MapInput input, int shuffleId, MapAttempt attempt, TaskContext task)
      throws IOException {
    CommitProtocol store = ExecutorRuntime.get(spec.backend());
    Generation generation = store.beginWrite(shuffleId, spec, task);
    ShuffleWriteMetricsReporter reporter = spec.metrics().writeReporter(task);
    long inFlight = spec.options().maxBytesInFlight();
    try (FrameSink sink = store.backend().openSink(generation, attempt, inFlight, task);
        FrameCutter cutter = new FrameCutter(spec, attempt, sink, reporter, task)) {
      input.writeTo(cutter, spec, task);
      long start = System.nanoTime();
      sink.drain();
      requireWholeInput(task);
      MapOutput own = cutter.output(store.location(generation));
      MapOutput winner = store.chooseWinner(generation, attempt.mapIndex(), own);
      MapStatus status = winner.status();
      sink.commit(new MapAttempt(attempt.mapIndex(), status.mapId()))
          .ifPresent(
              reference -> status.updateLocation(Block.locate(status.location(), reference)));
      reporter.incWriteTime(System.nanoTime() - start);
      spec.metrics().backpressureTime().add(sink.blockedNanos());
      report(own, winner, reporter);
      return status;
    } catch (LostGenerationException e) {
      throw new Triage(shuffleId, spec.backend(), task).failWrite(e, store.location(generation));
    }
  }

  /** Input can end early and quietly when a task is killed, or user code swallows a failure. */
  private static void requireWholeInput(TaskContext task) {
    task.killTaskIfInterrupted();
    if (task.fetchFailed().isDefined()) {
      throw Scala.raise(task.fetchFailed().get());
    }
  }

  /** AQE plans by these figures, so they must describe the output that will be read. */
  private void report(MapOutput own, MapOutput winner, ShuffleWriteMetricsReporter reporter) {
    reporter.decRecordsWritten(own.rows());
    reporter.decBytesWritten(own.storedBytes());
    reporter.incRecordsWritten(winner.rows());
    reporter.incBytesWritten(winner.storedBytes());
    ExchangeMetrics metrics = spec.metrics();
    metrics.dataSize().add(winner.rowBytes());
    metrics.frames().add(winner.frames());
  }
}
