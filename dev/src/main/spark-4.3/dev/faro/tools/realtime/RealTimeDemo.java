package dev.faro.tools.realtime;

import dev.faro.testing.Directories;
import dev.faro.testing.realtime.BatchLog;
import dev.faro.testing.realtime.Events;
import dev.faro.tools.LocalSpark;
import dev.faro.tools.Options;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import dev.faro.tools.Workspace;
import dev.faro.tools.race.Contender;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.ForeachWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** {@code dev/demo --real-time}: a streaming deduplication, and its latency each second. */
final class RealTimeDemo {
  private static final int PER_SECOND = 1000;
  private static final BlockingQueue<Long> NANOS = new LinkedBlockingQueue<>();

  private RealTimeDemo() {}

  public static void main(String[] arguments) {
    Tool.run(
        "demo", tool -> run(tool, new Options(arguments, "--seconds").count("--seconds", 1, 20)));
  }

  private static void run(Tool tool, int seconds) throws IOException {
    Path scratch = Workspace.newScratchDirectory("real-time");
    tool.<AutoCloseable>closeOnExit(() -> Directories.deleteTree(scratch));
    Map<String, String> settings = new HashMap<>(Events.SETTINGS);
    settings.putAll(Contender.FARO_LOCAL.settings());
    settings.put("spark.master", "local[4]");
    tool.progress("Starting Spark");
    SparkSession spark = tool.closeOnExit(LocalSpark.start(scratch, settings));
    BatchLog log = new BatchLog(spark.sparkContext());
    System.out.printf(
        "%,d events a second, half of them repeats, through dropDuplicates in Real-Time Mode%n",
        PER_SECOND);
    try (log) {
      StreamingQuery query =
          Events.read(spark, PER_SECOND, Long.MAX_VALUE)
              .dropDuplicates("key")
              .writeStream()
              .outputMode("update")
              .option("checkpointLocation", scratch.resolve("checkpoint").toString())
              .trigger(Trigger.RealTime("10 seconds"))
              .foreach(new Stopwatch())
              .start();
      for (int shown = 0;
          (shown < seconds || query.lastProgress() == null) && !query.awaitTermination(1000); ) {
        shown += showLatest() ? 1 : 0;
      }
      query.stop();
    } catch (StreamingQueryException | TimeoutException e) {
      throw new IOException(e);
    }
    if (!log.carriers.equals(Set.of("SchemaLayout"))) {
      throw ToolException.failed("Faro did not carry the shuffle; see " + Workspace.log("demo"));
    }
    System.out.printf(
        "Faro carried the shuffle: %,d records in the batches that ended.%n",
        log.recordsWritten.get());
  }

  private static boolean showLatest() {
    List<Long> drained = new ArrayList<>();
    if (NANOS.drainTo(drained) == 0) {
      return false;
    }
    List<long[]> nanos = List.of(drained.stream().mapToLong(Long::longValue).toArray());
    System.out.printf(
        "%5d new keys   source to sink: median %7.2f ms, p99 %7.2f ms%n",
        drained.size(),
        Latencies.percentileMillis(nanos, 50),
        Latencies.percentileMillis(nanos, 99));
    return true;
  }

  private static final class Stopwatch extends ForeachWriter<Row> {
    @Override
    public boolean open(long partition, long batch) {
      return true;
    }

    @Override
    public void process(Row event) {
      NANOS.add(System.nanoTime() - event.getLong(1));
    }

    @Override
    public void close(Throwable failure) {}
  }
}
