package dev.faro.backend.uniffle;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.uniffle.common.RemoteStorageInfo;
import org.apache.uniffle.common.ShuffleServerInfo;

/**
 * The Uniffle servers and the remote storage that hold a shuffle's partitions, as the driver sends
 * them to executors.
 *
 * @param servers for each partition, the servers that hold its replicas
 */
record ServerAssignment(
    String appId, List<List<ShuffleServerInfo>> servers, RemoteStorageInfo storage) {
  private static final String APP_ID = "appId";
  private static final String SERVERS = "servers";
  private static final String PARTITIONS = "partitions";
  private static final String STORAGE_PATH = "storagePath";
  private static final String STORAGE_CONF = "storageConf";

  /**
   * Encodes the assignment compactly, since every map task fetches it: each server is listed once,
   * and partitions are run-length encoded.
   */
  Map<String, String> toProperties() {
    List<ShuffleServerInfo> distinct = servers.stream().flatMap(List::stream).distinct().toList();
    StringJoiner runs = new StringJoiner(" ");
    for (int start = 0, end = 0; start < servers.size(); start = end) {
      while (end < servers.size() && servers.get(end).equals(servers.get(start))) {
        end++;
      }
      StringJoiner run = new StringJoiner(",").add(Integer.toString(end - start));
      servers.get(start).forEach(server -> run.add(Integer.toString(distinct.indexOf(server))));
      runs.add(run.toString());
    }
    Map<String, String> properties = new HashMap<>();
    properties.put(APP_ID, appId);
    properties.put(
        SERVERS, distinct.stream().map(ServerAssignment::format).collect(Collectors.joining(" ")));
    properties.put(PARTITIONS, runs.toString());
    properties.put(STORAGE_PATH, storage.getPath());
    properties.put(STORAGE_CONF, storage.getConfString());
    return properties;
  }

  static ServerAssignment parse(Map<String, String> properties) {
    List<ShuffleServerInfo> distinct =
        Stream.of(get(properties, SERVERS).split(" ")).map(ServerAssignment::parseServer).toList();
    List<List<ShuffleServerInfo>> servers = new ArrayList<>();
    for (String run : get(properties, PARTITIONS).split(" ", -1)) {
      List<Integer> numbers = Stream.of(run.split(",")).map(Integer::valueOf).toList();
      List<ShuffleServerInfo> replicas = numbers.stream().skip(1).map(distinct::get).toList();
      servers.addAll(Collections.nCopies(numbers.get(0), replicas));
    }
    return new ServerAssignment(
        get(properties, APP_ID),
        servers,
        new RemoteStorageInfo(get(properties, STORAGE_PATH), get(properties, STORAGE_CONF)));
  }

  private static String format(ShuffleServerInfo server) {
    return server.getHost()
        + ","
        + server.getGrpcPort()
        + ","
        + server.getNettyPort()
        + ","
        + server.getId();
  }

  private static ShuffleServerInfo parseServer(String text) {
    String[] parts = text.split(",", 4);
    return new ShuffleServerInfo(
        parts[3], parts[0], Integer.parseInt(parts[1]), Integer.parseInt(parts[2]));
  }

  private static String get(Map<String, String> properties, String key) {
    return Objects.requireNonNull(properties.get(key), key);
  }
}
