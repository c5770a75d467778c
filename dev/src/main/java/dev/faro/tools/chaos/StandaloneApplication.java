package dev.faro.tools.chaos;

import dev.faro.FaroShuffleManager;
import dev.faro.runtime.DriverRuntime;
import dev.faro.shim.Scala;
import dev.faro.testing.Directories;
import dev.faro.testing.Polling;
import dev.faro.testing.cluster.ExecutorProcess;
import dev.faro.testing.cluster.SparkHome;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.ExecutorAllocationClient;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.deploy.worker.Worker;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.scheduler.ExecutorDecommissionInfo;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/** A driver, a standalone master and its workers in this JVM, with executors in their own. */
final class StandaloneApplication implements AutoCloseable {
  /** Spark puts no speculative twin on its original's host, so loopback goes by two names. */
  private static final List<String> HOSTS = List.of("127.0.0.1", "localhost");

  private static final int CORES_PER_EXECUTOR = 2;
  private static final int EXECUTOR_MEGABYTES = 768;
  private static final int IDLE_SECONDS = 3;
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final Deque<RpcEnv> daemons = new ArrayDeque<>();
  private final Setup setup;
  private final Path localDirectory;
  private final SparkSession spark;

  StandaloneApplication(
      Path home, List<Path> jars, Services services, Setup setup, FrameKind frames) {
    this.setup = setup;
    localDirectory = home.resolve("local");
    SparkConf conf =
        new SparkConf()
            .setAppName("chaos")
            .set("spark.shuffle.manager", FaroShuffleManager.class.getName())
            .set("spark.jars", jars.stream().map(Path::toString).collect(Collectors.joining(",")))
            .set("spark.plugins", TaskGate.class.getName())
            .set("spark.driver.host", HOSTS.get(0))
            .set("spark.ui.enabled", "false")
            .set("spark.master.rest.enabled", "false")
            .set("spark.local.dir", localDirectory.toString())
            .set("spark.sql.warehouse.dir", home.resolve("warehouse").toString())
            .set("spark.executor.memory", EXECUTOR_MEGABYTES + "m")
            .set("spark.executor.extraJavaOptions", String.join(" ", SparkHome.LEAN_JVM))
            .setExecutorEnv("SPARK_SCALA_VERSION", SparkHome.scalaBinaryVersion())
            .set("spark.speculation", "true")
            .set("spark.speculation.quantile", "0.5")
            .set("spark.decommission.enabled", "true")
            .set("spark.storage.decommission.enabled", "true")
            .set("spark.storage.decommission.shuffleBlocks.enabled", "true")
            .set("spark.storage.decommission.replicationReattemptInterval", "500ms")
            .set("spark.deploy.maxExecutorRetries", "-1")
            .set("spark.unsafe.exceptionOnMemoryLeak", "true")
            .set("spark.faro.strict", "true")
            .set("spark.faro.backend.recheckInterval", "0s")
            // Or each round would compile its query again, on the driver and on executors.
            .set("spark.sql.codegen.cache.maxEntries", "1000")
            // Small data, in as many tasks, frames and shuffles as large data would take.
            .set("spark.faro.write.bufferSize", "128k")
            .set("spark.sql.shuffle.partitions", "6")
            .set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1k")
            .set("spark.sql.autoBroadcastJoinThreshold", "-1")
            // A dead process's port stays closed, and by default each retry waits 5 s for it.
            .set("spark.shuffle.io.retryWait", "1s");
    conf.set("spark.io.encryption.enabled", Boolean.toString(frames.sealed));
    if (frames.opaque) {
      // Not a service to start with, or Spark would be told that no round keeps output on
      // executors.
      conf.set("spark.faro.backend", Round.LOCAL)
          .set("spark.faro.fallback", "backend")
          .set(
              "spark.executor.extraClassPath",
              jars.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
    }
    if (setup == Setup.DYNAMIC) {
      conf.set("spark.dynamicAllocation.enabled", "true")
          .set("spark.dynamicAllocation.minExecutors", "1")
          .set("spark.dynamicAllocation.maxExecutors", "" + HOSTS.size())
          .set("spark.dynamicAllocation.executorIdleTimeout", IDLE_SECONDS + "s")
          .set("spark.executor.cores", "" + CORES_PER_EXECUTOR);
    }
    services.sparkSettings(setup == Setup.REPLICATED).forEach(conf::set);
    String master = startDaemons(conf, home);
    spark = SparkSession.builder().config(conf).master(master).getOrCreate();
  }

  String serviceAppPrefix() {
    return "faro-" + context().applicationId() + "-";
  }

  Optional<String> outage(String backend) {
    DriverRuntime runtime = DriverRuntime.of(context()).orElseThrow();
    return runtime.outage(runtime.backends().named(backend));
  }

  SparkContext context() {
    return spark.sparkContext();
  }

  /** Executors' shuffle files are somewhere below this. */
  Path localDirectory() {
    return localDirectory;
  }

  SparkSession session(Map<String, String> settings) {
    SparkSession fresh = spark.newSession();
    settings.forEach((key, value) -> fresh.conf().set(key, value));
    return fresh;
  }

  void awaitExecutors() {
    // Dynamic allocation adds an executor only while tasks wait.
    while (setup == Setup.DYNAMIC && context().getExecutorIds().size() < HOSTS.size()) {
      JavaSparkContext.fromSparkContext(context())
          .parallelize(Collections.nCopies(16, 250), 16)
          .foreach(millis -> Thread.sleep(millis));
    }
    if (setup != Setup.DYNAMIC) {
      ExecutorProcess.await(context(), HOSTS.size());
    }
  }

  /** Returns whether Spark took the executor's word. */
  boolean decommission(String executorId) {
    return ((ExecutorAllocationClient) context().schedulerBackend())
        .decommissionExecutor(
            executorId,
            new ExecutorDecommissionInfo(SchedulerLog.KILL_REASON, Option.empty()),
            /* adjustTargetNumExecutors= */ false,
            /* triggeredByExecutor= */ false);
  }

  /**
   * Waits for dynamic allocation to release an executor, and returns whether it had one to spare.
   */
  boolean awaitRelease() {
    boolean spare = context().getExecutorIds().size() == HOSTS.size();
    Polling.await("an idle executor to go", PATIENCE, () -> context().getExecutorIds().size() == 1);
    return spare;
  }

  /** Waits until Spark too knows that a process has ended. */
  void awaitLoss(String executorId, long pid) {
    Polling.await(
        "executor " + executorId + " to go",
        PATIENCE,
        () ->
            ProcessHandle.of(pid).isEmpty()
                && Scala.list(context().env().blockManager().master().getMemoryStatus().keys())
                    .stream()
                    .noneMatch(id -> id.executorId().equals(executorId)));
  }

  @Override
  public void close() {
    spark.stop();
    for (RpcEnv daemon : daemons) {
      daemon.shutdown();
      daemon.awaitTermination();
    }
    Directories.deleteTree(localDirectory);
  }

  private String startDaemons(SparkConf conf, Path home) {
    RpcEnv master = Master.startRpcEnvAndEndpoint(HOSTS.get(0), 0, 0, conf.clone())._1();
    daemons.push(master);
    String url = master.address().toSparkURL();
    for (String host : HOSTS) {
      daemons.push(
          Worker.startRpcEnvAndEndpoint(
              host,
              0,
              0,
              CORES_PER_EXECUTOR,
              EXECUTOR_MEGABYTES,
              new String[] {url},
              home.resolve("executors").toString(),
              Option.apply(daemons.size()),
              conf.clone(),
              Option.empty()));
    }
    return url;
  }
}
