package dev.faro.backend.storage;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.LocatedFileStatus;

/**
 * Finds the shuffle files that HDFS still lists, but that have a block with no reachable replica.
 * The NameNode takes ten minutes to declare a DataNode dead, so this class tries to connect to each
 * DataNode itself.
 */
final class LostHdfsBlocks {
  private static final int CONNECT_TIMEOUT_MILLIS = 5000;

  private final RetryingCalls calls;
  private final Map<String, CompletableFuture<Boolean>> answerOfAddress = new HashMap<>();

  LostHdfsBlocks(RetryingCalls calls) {
    this.calls = calls;
  }

  /** Returns the names of the files that have a lost block. */
  Set<String> namesAmong(List<LocatedFileStatus> files) throws IOException {
    // All connections start before the first is awaited, so that their timeouts overlap.
    for (LocatedFileStatus file : files) {
      for (BlockLocation block : file.getBlockLocations()) {
        connectToReplicas(block);
      }
    }
    Set<String> lost = new HashSet<>();
    for (LocatedFileStatus file : files) {
      for (BlockLocation block : file.getBlockLocations()) {
        if (block.isCorrupt()
            || connectToReplicas(block).stream().noneMatch(CompletableFuture::join)) {
          lost.add(file.getPath().getName());
        }
      }
    }
    return lost;
  }

  /**
   * Starts to connect to each replica by host name and by address, since an HDFS client may be
   * configured to use either.
   */
  private List<CompletableFuture<Boolean>> connectToReplicas(BlockLocation block)
      throws IOException {
    List<CompletableFuture<Boolean>> answers = new ArrayList<>();
    String[] addresses = block.getNames();
    for (int i = 0; i < addresses.length; i++) {
      int colon = addresses[i].lastIndexOf(':');
      int port = Integer.parseInt(addresses[i].substring(colon + 1));
      for (String host : List.of(addresses[i].substring(0, colon), block.getHosts()[i])) {
        answers.add(
            answerOfAddress.computeIfAbsent(
                host + ":" + port, unused -> calls.runUnhedged(() -> accepts(host, port))));
      }
    }
    return answers;
  }

  private static boolean accepts(String host, int port) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(host, port), CONNECT_TIMEOUT_MILLIS);
      return true;
    } catch (IOException unreachable) {
      return false;
    }
  }
}
