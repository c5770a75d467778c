package dev.faro.tools.chaos;

import dev.faro.testing.Directories;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.celeborn.RealCluster;
import dev.faro.testing.cluster.ScriptedCluster;
import dev.faro.testing.s3.S3Proxy;
import dev.faro.testing.s3.S3Server;
import dev.faro.tools.Tool;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The real clusters that the rounds need. The others are null. */
record Services(RealCluster celeborn, UniffleCluster uniffle, Store store) {
  static final int WORKERS = 3;
  static final int MASTERS = 3;
  static final int DISK_MEGABYTES = 32;
  static final int QUOTA_MEGABYTES = 64;

  static Services start(Tool tool, List<String> backends, Path scratch) throws IOException {
    tool.progress("Starting what " + String.join(", ", backends) + " need");
    return new Services(
        backends.contains(Round.CELEBORN) ? startCeleborn(scratch) : null,
        backends.contains(Round.UNIFFLE) ? UniffleCluster.flushingAtOnce(WORKERS) : null,
        backends.contains(Round.STORAGE)
            ? new Store(S3Server.shared(), tool.closeOnExit(new S3Proxy(S3Server.shared().port())))
            : null);
  }

  ScriptedCluster of(String backend) {
    return backend.equals(Round.CELEBORN) ? celeborn.servers() : uniffle.servers();
  }

  /** The directories in which a server keeps an application's generations. */
  Stream<File> generationsOn(String backend, int server, String appIdPrefix) {
    Path data = of(backend).dataDirectory(server);
    return Directories.children(
            (backend.equals(Round.CELEBORN) ? data.resolve("celeborn-worker/shuffle_data") : data)
                .toFile())
        .filter(application -> application.getName().startsWith(appIdPrefix))
        .flatMap(Directories::children);
  }

  /** The same, on all of a backend's servers, if it has any. */
  Set<File> generations(String backend, String appIdPrefix) {
    return IntStream.range(0, Round.isService(backend) ? WORKERS : 0)
        .boxed()
        .flatMap(server -> generationsOn(backend, server, appIdPrefix))
        .collect(Collectors.toSet());
  }

  Map<String, String> sparkSettings(boolean replicated) {
    Map<String, String> settings = new HashMap<>();
    if (celeborn != null) {
      settings.putAll(celeborn.sparkSettings());
      // A dead process's port stays closed, and by default each retry waits 5 s for it.
      settings.put("spark.celeborn.rpc.io.retryWait", "200ms");
      // The same servers come back within seconds, round after round.
      settings.put("spark.celeborn.client.excludedWorker.expireTimeout", "2s");
      settings.put("spark.celeborn.client.shuffle.batchHandleCommitPartition.interval", "500ms");
      settings.put("spark.celeborn.client.push.replicate.enabled", Boolean.toString(replicated));
    }
    if (uniffle != null) {
      settings.putAll(uniffle.sparkSettings());
      settings.put("spark.rss.data.replica", replicated ? "2" : "1");
      settings.put("spark.rss.data.replica.write", replicated ? "2" : "1");
    }
    if (store != null) {
      settings.putAll(store.sparkSettings());
    }
    return settings;
  }

  private static RealCluster startCeleborn(Path scratch) throws IOException {
    Stream<String> settings =
        Stream.of(
            "celeborn.worker.graceful.shutdown.enabled=true",
            "celeborn.worker.graceful.shutdown.checkSlotsFinished.timeout=30s",
            // A push that races a commit holds it up for this long, by default two minutes.
            "celeborn.worker.writer.close.timeout=2s",
            "celeborn.master.estimatedPartitionSize.initialSize=64k",
            // Small files too reach the disk, and split when it is full.
            "celeborn.worker.flusher.buffer.size=4k",
            "celeborn.worker.shuffle.partitionSplit.min=1");
    return RealCluster.start(
        WORKERS,
        List.of("--masters", "" + MASTERS, "--capacity", DISK_MEGABYTES + "m"),
        Stream.concat(settings, RealCluster.userQuota(QUOTA_MEGABYTES + "m", scratch))
            .toArray(String[]::new));
  }
}
