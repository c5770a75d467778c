package dev.faro.pipelined;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.config.StrictModeException;
import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent;
import dev.faro.runtime.DriverRuntime;
import dev.faro.sql.plan.SessionSettings;
import dev.faro.transport.Secret;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.streaming.StreamingShuffleManager;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Faro's shuffle manager for pipelined shuffles, which {@code FaroShuffleManager} installs. It
 * extends Spark's streaming shuffle manager, because the scheduler gets its tracker of running map
 * tasks only for that class. Shuffles that Faro does not support are left to the superclass.
 */
public final class FaroPipelinedShuffleManager extends StreamingShuffleManager {
  private static final Logger LOG = LoggerFactory.getLogger(FaroPipelinedShuffleManager.class);

  private final SparkConf conf;
  private final PipelinedExecutor executor = new PipelinedExecutor();
  private final Secret secret = Secret.random();
  private final AtomicBoolean warned = new AtomicBoolean();

  /** Spark calls this constructor, on the driver and on executors. */
  public FaroPipelinedShuffleManager(SparkConf conf) {
    this.conf = conf;
  }

  @Override
  public <K, V, C> ShuffleHandle registerShuffle(
      int shuffleId, ShuffleDependency<K, V, C> dependency) {
    Setting.Source settings = SessionSettings.of(SQLConf.get(), conf);
    if (!Settings.ENABLED.from(settings) || declines(dependency, Settings.STRICT.from(settings))) {
      return super.registerShuffle(shuffleId, dependency);
    }
    SparkContext spark = dependency.rdd().context();
    boolean sealed = DriverRuntime.of(spark).orElseThrow().prepareSeals(spark);
    spark
        .listenerBus()
        .post(
            new FaroEvent.PipelinedShuffleStarted(
                FaroEvent.FORMAT_VERSION,
                shuffleId,
                Events.executionId(spark),
                sealed,
                Events.planText(dependency.rdd().getCreationSite(), SQLConf.get()),
                dependency.rdd().getNumPartitions(),
                dependency.partitioner().numPartitions(),
                dependency.rdd().id()));
    return new PipelinedHandle(
        shuffleId,
        dependency.partitioner(),
        RecordLayouts.of(dependency.serializer()),
        settings,
        sealed,
        secret.export());
  }

  @Override
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long mapId, TaskContext task, ShuffleWriteMetricsReporter metrics) {
    if (!(handle instanceof PipelinedHandle shuffle)) {
      return super.getWriter(handle, mapId, task, metrics);
    }
    requireFirstAttempt(shuffle, task);
    return new PipelinedWriter<>(shuffle, mapId, executor, task, metrics);
  }

  @Override
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int startMap,
      int endMap,
      int startPartition,
      int endPartition,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    if (!(handle instanceof PipelinedHandle shuffle)) {
      return super.getReader(handle, startMap, endMap, startPartition, endPartition, task, metrics);
    }
    requireFirstAttempt(shuffle, task);
    if (startMap != 0 || endMap != Integer.MAX_VALUE || endPartition != startPartition + 1) {
      throw new IllegalArgumentException(
          "A task of a pipelined shuffle reads one partition, from every map");
    }
    return () -> PipelinedReader.open(shuffle, startPartition, executor, task, metrics);
  }

  @Override
  public void stop() {
    executor.close();
    super.stop();
  }

  private boolean declines(ShuffleDependency<?, ?, ?> dependency, boolean strict) {
    if (dependency.aggregator().isEmpty() && dependency.keyOrdering().isEmpty()) {
      return false;
    }
    String reason = "because it aggregates or sorts by key";
    if (strict) {
      throw new StrictModeException(
          "Faro cannot carry a pipelined shuffle " + reason, "Spark's streaming shuffle");
    } else if (!warned.getAndSet(true)) {
      LOG.warn("A pipelined shuffle uses Spark's streaming shuffle {}", reason);
    }
    return true;
  }

  private static void requireFirstAttempt(PipelinedHandle shuffle, TaskContext task) {
    if (task.attemptNumber() > 0 || task.stageAttemptNumber() > 0) {
      throw new IllegalStateException(
          "A task of pipelined shuffle %d was started again, but its records are not kept. Run the job again."
              .formatted(shuffle.shuffleId()));
    }
  }
}
