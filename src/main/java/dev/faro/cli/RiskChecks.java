package dev.faro.cli;

import dev.faro.backend.storage.StorageBackend;
import dev.faro.config.FallbackReason;
import dev.faro.config.Settings;
import dev.faro.config.ShuffleIoPlugin;
import dev.faro.config.ShuffleTracking;
import dev.faro.config.SparkSecurity;
import dev.faro.delivery.Backends;
import dev.faro.runtime.FallbackPolicy;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.util.Utils;

/**
 * Runs the {@link Doctor} checks for Spark settings that are valid by themselves but unsafe with
 * the chosen backend: security, dynamic allocation and memory overhead.
 */
record RiskChecks(SparkConf conf, ShuffleBackend backend, Findings findings) {
  private static final String OVERHEAD = "spark.executor.memoryOverhead";

  /** These are Spark's minimum memory overhead, and its default fraction of the heap. */
  private static final long MIN_OVERHEAD_MIB = 384;

  private static final double OVERHEAD_FACTOR = 0.1;

  /** Returns whether Faro would use the backend at all. */
  boolean run() {
    new FallbackPolicy(conf)
        .configureIoPlugin(backend)
        .ifPresent(why -> findings.warn("settings", why));
    if (!findings.passes("security", this::security)) {
      // The other checks would describe a backend that is not used.
      return false;
    }
    Optional<String> whyLocal = backend.demandsLocal(conf, 1);
    if (whyLocal.isPresent()) {
      findings.fail(
          "backend",
          "Faro would not use it because %s. Remove that setting.".formatted(whyLocal.get()));
      return false;
    }
    try {
      dynamicAllocation();
      memoryOverhead();
    } catch (IllegalArgumentException e) {
      findings.fail("settings", "Correct a value of Spark's: " + Findings.firstLine(e));
    }
    return true;
  }

  private String security() {
    Optional<FallbackReason> reason = Backends.fallbackReason(backend, conf);
    if (reason.isPresent()) {
      throw new IllegalStateException(
          "Faro would not use the backend because %s. %s"
              .formatted(reason.get().detail(), reason.get().remedy()));
    }
    return SparkSecurity.sealsFrames(conf)
        ? "Frames are sealed"
        : "The backend protects all that Spark is set to";
  }

  private void dynamicAllocation() {
    String subject = "dynamic allocation";
    boolean tracked = ShuffleTracking.isInForce(conf);
    if (!Utils.isDynamicAllocationEnabled(conf)) {
      findings.pass(subject, "Off");
    } else if (new FallbackPolicy(conf).hasReliableStorage(backend)) {
      findings.pass(subject, "Every shuffle outlives its executors, so none needs tracking");
    } else if (!ShuffleTracking.keepsOutput(conf)
        && ShuffleIoPlugin.objectionToExecutorsDisks(conf).isEmpty()) {
      findings.fail(
          subject,
          "Any application may have shuffle files on its executors, and nothing keeps them. Set %s=true, or %s=backend with a remote backend."
              .formatted(ShuffleTracking.KEY, Settings.FALLBACK.key()));
    } else if (backend.storage() == ShuffleBackend.Storage.EXECUTOR && tracked) {
      findings.warn(
          subject,
          "Executors stay for as long as their shuffles do. To release them sooner, use %s."
              .formatted(waysToRelease()));
    } else {
      findings.pass(subject, "Idle executors can be released with no loss of map output");
    }
  }

  /** Lists the ways to release executors sooner that the other settings allow. */
  private String waysToRelease() {
    return (SparkSecurity.bindsServices(conf)
            ? "Celeborn with spark.celeborn.auth.enabled"
            : "Celeborn, Uniffle")
        + ", object storage, or the external shuffle service"
        + (backend.name().equals(Backends.LOCAL) ? "" : " with the local backend");
  }

  private void memoryOverhead() {
    String subject = "memory overhead";
    if (backend.name().equals(Backends.LOCAL) || backend instanceof StorageBackend) {
      findings.pass(
          subject, "The %s backend needs no more than Spark's shuffle".formatted(backend.name()));
      return;
    }
    int tasks = Math.max(1, conf.getInt("spark.executor.cores", 1) / taskCpus());
    long perTask =
        Settings.MAX_BYTES_IN_FLIGHT.from(conf)
            + (conf.getSizeAsMb("spark.reducer.maxSizeInFlight", "48m") << 20);
    long neededMib = (tasks * perTask) >> 20;
    long overheadMib = overheadMib();
    // Half of the overhead is left for the JVM itself.
    if (2 * neededMib > overheadMib) {
      findings.warn(
          subject,
          "Network buffers may take about %d MiB of an executor's %d MiB, and its container be killed. Set %s=%dm, or lower %s."
              .formatted(
                  neededMib,
                  overheadMib,
                  OVERHEAD,
                  2 * neededMib,
                  Settings.MAX_BYTES_IN_FLIGHT.key()));
    } else {
      findings.pass(
          subject,
          "Network buffers may take about %d MiB of an executor's %d MiB"
              .formatted(neededMib, overheadMib));
    }
  }

  private int taskCpus() {
    return (int) Math.max(1, conf.getDouble("spark.task.cpus", 1));
  }

  private long overheadMib() {
    if (conf.contains(OVERHEAD)) {
      return JavaUtils.byteStringAsMb(conf.get(OVERHEAD));
    }
    double factor = conf.getDouble(OVERHEAD + "Factor", OVERHEAD_FACTOR);
    long heapMib = conf.getSizeAsMb("spark.executor.memory", "1g");
    return Math.max(MIN_OVERHEAD_MIB, (long) (factor * (double) heapMib));
  }
}
