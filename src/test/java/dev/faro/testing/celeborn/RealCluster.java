package dev.faro.testing.celeborn;

import dev.faro.testing.cluster.ScriptedCluster;
import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Celeborn's own servers, in processes that {@code dev/celeborn} starts. */
public record RealCluster(ScriptedCluster servers) implements CelebornCluster {
  /** Workers report four times per timeout, and learn from the replies what to remove. */
  private static final String WORKER_TIMEOUT = "celeborn.master.heartbeat.worker.timeout=10s";

  /** Skips a test, with the reason, where Celeborn is not installed. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE, ElementType.METHOD})
  @EnabledIfEnvironmentVariable(
      named = "CELEBORN_HOME",
      matches = ".+",
      disabledReason = "needs real Celeborn servers: set CELEBORN_HOME to an unpacked release")
  public @interface Needed {}

  public static RealCluster start(int workers) {
    return start(workers, List.of());
  }

  /** With options of {@code dev/celeborn up}, and settings for every server. */
  public static RealCluster start(int workers, List<String> options, String... settings) {
    String[] all =
        Stream.concat(Stream.of(WORKER_TIMEOUT), Stream.of(settings)).toArray(String[]::new);
    return new RealCluster(new ScriptedCluster("celeborn", "worker", workers, options, all));
  }

  /** Settings by which masters give each user this much disk, and notice within seconds. */
  public static Stream<String> userQuota(String size, Path directory) throws IOException {
    // Up to 0.5 the second key is a user's.
    String quotas =
        """
        - level: SYSTEM
          config:
            celeborn.quota.user.diskBytesWritten: %1$s
            celeborn.quota.tenant.diskBytesWritten: %1$s
        """;
    return Stream.of(
        "celeborn.dynamicConfig.store.backend=FS",
        "celeborn.dynamicConfig.store.fs.path="
            + Files.writeString(directory.resolve("quotas.yaml"), quotas.formatted(size)),
        "celeborn.master.userResourceConsumption.update.interval=500ms");
  }

  @Override
  public String endpoint() {
    return servers.endpoint();
  }

  @Override
  public Set<Integer> storedShuffles(String appIdPrefix) {
    return disks().shuffles(appIdPrefix);
  }

  @Override
  public long storedBytes(String appIdPrefix) {
    return disks().bytes(appIdPrefix);
  }

  @Override
  public void damage(String appIdPrefix, int shuffleId, Damage damage) {
    disks().damage(appIdPrefix, shuffleId, damage);
  }

  @Override
  public void killWorker(int index) {
    servers.kill(index);
  }

  @Override
  public void pauseWorker(int index) {
    servers.signal(index, "STOP");
  }

  @Override
  public void resumeWorker(int index) {
    servers.signal(index, "CONT");
  }

  @Override
  public void close() {
    servers.close();
  }

  private WorkerDisks disks() {
    return new WorkerDisks(
        servers.dataDirectories().stream()
            .map(worker -> worker.resolve("celeborn-worker/shuffle_data"))
            .toList());
  }
}
