package dev.faro.backend.uniffle;

import static org.apache.uniffle.client.util.RssClientConfig.RSS_ACCESS_TIMEOUT_MS;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_ACCESS_TIMEOUT_MS_DEFAULT_VALUE;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_ASSIGNMENT_RETRY_INTERVAL;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_ASSIGNMENT_RETRY_INTERVAL_DEFAULT_VALUE;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_ASSIGNMENT_RETRY_TIMES;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_ASSIGNMENT_RETRY_TIMES_DEFAULT_VALUE;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_ASSIGNMENT_SHUFFLE_SERVER_NUMBER;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_ASSIGNMENT_TAGS;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_RETRY_INTERVAL_MAX;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_RETRY_INTERVAL_MAX_DEFAULT_VALUE;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_RETRY_MAX;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_CLIENT_RETRY_MAX_DEFAULT_VALUE;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_COORDINATOR_QUORUM;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_DATA_REPLICA;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_DATA_REPLICA_READ;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_DATA_REPLICA_SKIP_ENABLED;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_DATA_REPLICA_WRITE;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_DATA_TRANSFER_POOL_SIZE;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_DYNAMIC_CLIENT_CONF_ENABLED;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_HEARTBEAT_INTERVAL;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_HEARTBEAT_INTERVAL_DEFAULT_VALUE;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_HEARTBEAT_TIMEOUT;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_REMOTE_STORAGE_PATH;
import static org.apache.uniffle.client.util.RssClientConfig.RSS_STORAGE_TYPE;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.SparkConf;
import org.apache.uniffle.client.api.ShuffleWriteClient;
import org.apache.uniffle.client.factory.ShuffleClientFactory;
import org.apache.uniffle.client.util.ClientUtils;
import org.apache.uniffle.common.ClientType;
import org.apache.uniffle.common.RemoteStorageInfo;
import org.apache.uniffle.common.ShuffleDataDistributionType;
import org.apache.uniffle.common.config.RssClientConf;
import org.apache.uniffle.common.config.RssConf;
import org.apache.uniffle.common.util.BlockIdLayout;
import org.apache.uniffle.common.util.Constants;
import org.apache.uniffle.common.util.RssUtils;
import scala.Tuple2;

/**
 * Reads an application's {@code spark.rss.*} settings, with the names and the defaults of Uniffle's
 * own client.
 */
final class UniffleSettings {
  /**
   * How many bits of a block id hold its sequence number, its partition and its attempt. Uniffle's
   * own manager numbers attempts within a stage attempt. Faro uses Spark's task attempt ids, which
   * need more bits.
   */
  static final BlockIdLayout LAYOUT = BlockIdLayout.from(16, 20, 27);

  private static final String PREFIX = "rss.";
  private static final int HEARTBEAT_THREADS = 4;

  /**
   * The supported storage types. The others need a commit that counts finished maps, which a
   * retried map would make wrong.
   */
  private static final List<String> STORAGE_TYPES =
      List.of("MEMORY", "MEMORY_LOCALFILE", "MEMORY_HDFS", "MEMORY_LOCALFILE_HDFS");

  private final Map<String, String> values;
  private final RssConf conf = new RssConf();

  private UniffleSettings(Map<String, String> values) {
    this.values = values;
    conf.set(RssClientConf.DATA_DISTRIBUTION_TYPE, ShuffleDataDistributionType.LOCAL_ORDER);
    values.forEach(conf::setString);
    conf.set(RssClientConf.BLOCKID_SEQUENCE_NO_BITS, LAYOUT.sequenceNoBits);
    conf.set(RssClientConf.BLOCKID_PARTITION_ID_BITS, LAYOUT.partitionIdBits);
    conf.set(RssClientConf.BLOCKID_TASK_ATTEMPT_ID_BITS, LAYOUT.taskAttemptIdBits);
  }

  static UniffleSettings of(SparkConf spark) {
    Map<String, String> values = new HashMap<>();
    for (Tuple2<String, String> entry : spark.getAllWithPrefix("spark." + PREFIX)) {
      values.put(PREFIX + entry._1(), entry._2().trim());
    }
    return new UniffleSettings(values);
  }

  /** Returns the settings that are among a generation's properties. */
  static UniffleSettings among(Map<String, String> properties) {
    Map<String, String> values = new HashMap<>(properties);
    values.keySet().removeIf(key -> !key.startsWith(PREFIX));
    return new UniffleSettings(values);
  }

  /**
   * Adds a coordinator's defaults. As in Uniffle's own manager, the coordinator's storage type and
   * path override the application's.
   */
  UniffleSettings withClusterDefaults(Map<String, String> cluster) {
    Map<String, String> merged = new HashMap<>(values);
    cluster.forEach(
        (name, value) -> {
          String key = name.replaceFirst("^spark\\.", "");
          boolean overrides = key.equals(RSS_STORAGE_TYPE) || key.equals(RSS_REMOTE_STORAGE_PATH);
          merged.merge(key, value, (own, given) -> overrides ? given : own);
        });
    return among(merged);
  }

  /**
   * Throws if a value is invalid. The storage type may be absent, since a coordinator may still
   * supply it.
   */
  void check() {
    if (values.containsKey(RSS_STORAGE_TYPE)) {
      storageType();
    }
    try {
      clientType();
      RssUtils.checkQuorumSetting(
          replicas(RSS_DATA_REPLICA),
          replicas(RSS_DATA_REPLICA_WRITE),
          replicas(RSS_DATA_REPLICA_READ));
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("Correct the spark.rss.* settings: " + e.getMessage(), e);
    }
  }

  ShuffleWriteClient newClient() {
    return ShuffleClientFactory.newWriteBuilder()
        .clientType(clientType().name())
        .retryMax(retries())
        .retryIntervalMax(maxRetryMillis())
        .heartBeatThreadNum(conf.getInteger("rss.client.heartBeat.threadNum", HEARTBEAT_THREADS))
        .replica(replicas(RSS_DATA_REPLICA))
        .replicaWrite(replicas(RSS_DATA_REPLICA_WRITE))
        .replicaRead(replicas(RSS_DATA_REPLICA_READ))
        .replicaSkipEnabled(conf.getBoolean(RSS_DATA_REPLICA_SKIP_ENABLED, true))
        .dataTransferPoolSize(
            conf.getInteger(
                RSS_DATA_TRANSFER_POOL_SIZE, Runtime.getRuntime().availableProcessors()))
        .rssConf(conf)
        .build();
  }

  Map<String, String> values() {
    return values;
  }

  RssConf conf() {
    return conf;
  }

  String coordinators() {
    return conf.getString(RSS_COORDINATOR_QUORUM, "");
  }

  boolean asksCoordinatorForDefaults() {
    return conf.getBoolean(RSS_DYNAMIC_CLIENT_CONF_ENABLED, true);
  }

  String storageType() {
    String type = conf.getString(RSS_STORAGE_TYPE, "");
    if (!STORAGE_TYPES.contains(type)) {
      throw new IllegalArgumentException(
          "spark.%s is '%s'. Set it to the servers' type, which must be one of %s."
              .formatted(RSS_STORAGE_TYPE, type, String.join(", ", STORAGE_TYPES)));
    }
    return type;
  }

  RemoteStorageInfo remoteStorage(String appId, ShuffleWriteClient client) {
    RemoteStorageInfo given = new RemoteStorageInfo(conf.getString(RSS_REMOTE_STORAGE_PATH, ""));
    return ClientUtils.fetchRemoteStorage(
        appId, given, asksCoordinatorForDefaults(), storageType(), client);
  }

  ClientType clientType() {
    return conf.get(RssClientConf.RSS_CLIENT_TYPE);
  }

  ShuffleDataDistributionType distribution() {
    return conf.get(RssClientConf.DATA_DISTRIBUTION_TYPE);
  }

  /** Returns the tags that a server must have in order to be assigned. */
  Set<String> tags() {
    Set<String> tags = new HashSet<>(List.of(Constants.SHUFFLE_SERVER_VERSION));
    // Every server speaks gRPC, but is tagged only with its own type, which from 0.10 is Netty. So
    // the default client type, gRPC, adds no tag.
    if (clientType() != ClientType.GRPC
        || values.containsKey(RssClientConf.RSS_CLIENT_TYPE.key())) {
      tags.add(clientType().name());
    }
    Arrays.stream(conf.getString(RSS_CLIENT_ASSIGNMENT_TAGS, "").split(","))
        .map(String::trim)
        .filter(tag -> !tag.isEmpty())
        .forEach(tags::add);
    return tags;
  }

  /**
   * Returns how many servers a shuffle may use, or a negative number to let the coordinator decide.
   */
  int maxServers() {
    return conf.getInteger(RSS_CLIENT_ASSIGNMENT_SHUFFLE_SERVER_NUMBER, -1);
  }

  int replicas() {
    return replicas(RSS_DATA_REPLICA);
  }

  int assignmentTries() {
    return conf.getInteger(
        RSS_CLIENT_ASSIGNMENT_RETRY_TIMES, RSS_CLIENT_ASSIGNMENT_RETRY_TIMES_DEFAULT_VALUE);
  }

  long assignmentRetryMillis() {
    return conf.getLong(
        RSS_CLIENT_ASSIGNMENT_RETRY_INTERVAL, RSS_CLIENT_ASSIGNMENT_RETRY_INTERVAL_DEFAULT_VALUE);
  }

  Duration coordinatorDeadline() {
    return Duration.ofMillis(
        conf.getInteger(RSS_ACCESS_TIMEOUT_MS, RSS_ACCESS_TIMEOUT_MS_DEFAULT_VALUE));
  }

  long heartbeatMillis() {
    return conf.getLong(RSS_HEARTBEAT_INTERVAL, RSS_HEARTBEAT_INTERVAL_DEFAULT_VALUE);
  }

  long heartbeatTimeoutMillis() {
    return conf.getLong(RSS_HEARTBEAT_TIMEOUT, heartbeatMillis() / 2);
  }

  int retries() {
    return conf.getInteger(RSS_CLIENT_RETRY_MAX, RSS_CLIENT_RETRY_MAX_DEFAULT_VALUE);
  }

  long maxRetryMillis() {
    return conf.getLong(RSS_CLIENT_RETRY_INTERVAL_MAX, RSS_CLIENT_RETRY_INTERVAL_MAX_DEFAULT_VALUE);
  }

  String user() {
    return conf.getString("rss.quota.user", "user");
  }

  private int replicas(String key) {
    return conf.getInteger(key, 1);
  }
}
