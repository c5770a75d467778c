package dev.faro.backend.common;

import dev.faro.shim.Scala;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import org.apache.spark.util.Utils;

/**
 * The addresses of a remote shuffle service's masters (Uniffle's coordinators), any of which may be
 * the active one.
 */
public record Masters(List<InetSocketAddress> addresses) {
  private static final int CONNECT_MILLIS = 1000;

  /** Parses a comma-separated list of {@code HOST[:PORT]}. */
  public static Masters parse(String list, int defaultPort) {
    return new Masters(
        Scala.list(Utils.stringToSeq(list)).stream()
            .map(Utils::parseHostPort)
            .map(
                entry ->
                    InetSocketAddress.createUnresolved(
                        entry._1(), entry._2().equals(0) ? defaultPort : (Integer) entry._2()))
            .toList());
  }

  /**
   * Whether a failover is possible: there are several masters, and at least one accepts a
   * connection.
   */
  public boolean hasStandby() {
    return addresses.size() > 1 && addresses.stream().anyMatch(Masters::accepts);
  }

  private static boolean accepts(InetSocketAddress master) {
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(master.getHostString(), master.getPort()), CONNECT_MILLIS);
      return true;
    } catch (IOException down) {
      return false;
    }
  }
}
