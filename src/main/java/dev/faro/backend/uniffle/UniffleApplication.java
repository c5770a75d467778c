package dev.faro.backend.uniffle;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.uniffle.client.api.ShuffleWriteClient;
import org.apache.uniffle.client.response.RssGetShuffleAssignmentsResponse;
import org.apache.uniffle.common.PartitionRange;
import org.apache.uniffle.common.RemoteStorageInfo;
import org.apache.uniffle.common.ShuffleServerInfo;
import org.apache.uniffle.common.config.RssClientConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The driver's registration of this application with a Uniffle cluster, through which it registers
 * and unregisters shuffles and sends heartbeats. Each generation (stored copy) of a Spark shuffle
 * is one Uniffle shuffle, whose id is the generation's.
 */
final class UniffleApplication {
  private static final Logger LOG = LoggerFactory.getLogger(UniffleApplication.class);

  /**
   * The shuffle id that probes for servers. No generation has it, and an assignment that is never
   * registered uses no resources.
   */
  private static final int PROBE_ID = Integer.MAX_VALUE;

  private final String appId;
  private final UniffleSettings settings;
  private final Coordinators coordinators;
  private final ShuffleWriteClient client;
  private final RemoteStorageInfo storage;
  private final Set<Integer> registered = ConcurrentHashMap.newKeySet();

  private UniffleApplication(
      String appId,
      UniffleSettings settings,
      Coordinators coordinators,
      ShuffleWriteClient client) {
    this.appId = appId;
    this.settings = settings;
    this.coordinators = coordinators;
    this.client = client;
    client.registerCoordinators(settings.coordinators());
    client.registerApplicationInfo(appId, settings.heartbeatTimeoutMillis(), settings.user());
    this.storage = settings.remoteStorage(appId, client);
  }

  static UniffleApplication join(String appId, UniffleSettings own) throws InterruptedException {
    Coordinators coordinators = new Coordinators(own);
    ShuffleWriteClient client = null;
    try {
      UniffleSettings settings =
          own.asksCoordinatorForDefaults()
              ? own.withClusterDefaults(coordinators.clusterDefaults())
              : own;
      settings.check();
      client = settings.newClient();
      return new UniffleApplication(appId, settings, coordinators, client);
    } catch (RuntimeException | InterruptedException e) {
      coordinators.close();
      if (client != null) {
        client.close();
      }
      throw e;
    }
  }

  UniffleSettings settings() {
    return settings;
  }

  void requireServers() throws InterruptedException {
    coordinators.assign(appId, PROBE_ID, 1, settings, Set.of());
  }

  /**
   * Assigns servers to a generation, and returns its properties: that assignment, and the settings
   * that executors must share with the driver.
   */
  Map<String, String> register(int generationId, int partitions) throws InterruptedException {
    if (partitions > UniffleSettings.LAYOUT.maxNumPartitions) {
      throw new IllegalArgumentException(
          "A shuffle has %d partitions, and the uniffle backend takes %d. Use fewer, or another backend."
              .formatted(partitions, UniffleSettings.LAYOUT.maxNumPartitions));
    }
    RssGetShuffleAssignmentsResponse assignment =
        assignServersWithRetries(generationId, partitions);
    List<List<ShuffleServerInfo>> servers =
        IntStream.range(0, partitions).mapToObj(assignment.getPartitionToServers()::get).toList();
    Map<String, String> properties = new ServerAssignment(appId, servers, storage).toProperties();
    properties.putAll(settings.values());
    return properties;
  }

  void unregister(int generationId) {
    client.unregisterShuffle(appId, generationId);
    registered.remove(generationId);
  }

  void heartbeat() {
    client.sendAppHeartbeat(appId, settings.heartbeatTimeoutMillis());
  }

  void leave() {
    try {
      // The client fails if it has no server to notify.
      if (!registered.isEmpty()) {
        client.unregisterShuffle(appId);
      }
    } finally {
      coordinators.close();
      client.close();
    }
  }

  /**
   * Retries as Uniffle's own shuffle manager does, in order to survive a restart of coordinators or
   * servers.
   */
  private RssGetShuffleAssignmentsResponse assignServersWithRetries(int shuffleId, int partitions)
      throws InterruptedException {
    for (int tries = 1; ; tries++) {
      try {
        return assignServers(shuffleId, partitions);
      } catch (RuntimeException e) {
        if (tries >= settings.assignmentTries()) {
          throw e;
        }
        LOG.warn(
            "Uniffle could not assign servers to a shuffle, and Faro will retry: {}",
            e.getMessage());
        Thread.sleep(settings.assignmentRetryMillis());
      }
    }
  }

  private RssGetShuffleAssignmentsResponse assignServers(int shuffleId, int partitions)
      throws InterruptedException {
    // The coordinator keeps offering a dead server until its heartbeats are overdue, so exclude
    // those that fail.
    Set<String> dead = new HashSet<>();
    RssGetShuffleAssignmentsResponse assignment;
    do {
      assignment = coordinators.assign(appId, shuffleId, partitions, settings, dead);
    } while (!registerWithAll(shuffleId, assignment, dead));
    return assignment;
  }

  private boolean registerWithAll(
      int shuffleId, RssGetShuffleAssignmentsResponse assignment, Set<String> dead) {
    boolean all = true;
    for (Map.Entry<ShuffleServerInfo, List<PartitionRange>> share :
        assignment.getServerToPartitionRanges().entrySet()) {
      ShuffleServerInfo server = share.getKey();
      try {
        client.registerShuffle(
            server,
            appId,
            shuffleId,
            share.getValue(),
            storage,
            settings.distribution(),
            settings.conf().get(RssClientConf.MAX_CONCURRENCY_PER_PARTITION_TO_WRITE));
        registered.add(shuffleId);
      } catch (RuntimeException e) {
        if (!dead.add(server.getId())) {
          throw e;
        }
        LOG.warn(
            "Uniffle's server {} could not register a shuffle: {}", server.getId(), e.toString());
        all = false;
      }
    }
    return all;
  }
}
