package dev.faro.tools;

import static dev.faro.tools.ToolException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.testing.Directories;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the Celeborn master to push to: the user's, or one that lives as long as the tool. */
public final class CelebornEndpoint {
  private static final Pattern HOST_AND_PORT = Pattern.compile("([^,\\s]+):(\\d{1,5})");
  private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
  private static final int FIRST_CLUSTER_PORT = 29_097;
  private static final int FIRST_RELAYED_PORT = 29_297;
  private static final String RELAY_HOST = "127.0.0.2";

  private CelebornEndpoint() {}

  /** Fails at once, where Celeborn's client would retry for minutes. */
  public static String requireReachable(String endpoint) {
    Matcher parts = HOST_AND_PORT.matcher(endpoint);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
      throw badInput("--celeborn is '" + endpoint + "'; give the master as HOST:PORT");
    }
    try (Socket socket = new Socket()) {
      var address = new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2)));
      socket.connect(address, CONNECT_TIMEOUT_MILLIS);
    } catch (IOException e) {
      throw badInput(
          "nothing answers at %s (%s); correct --celeborn, or start a cluster with dev/celeborn up"
              .formatted(endpoint, ToolException.firstLine(e)));
    }
    return endpoint;
  }

  public static String startCluster(Tool tool) throws IOException {
    return startCluster(tool, List.of());
  }

  /**
   * A cluster whose pushes and fetches cross a link of this speed. The worker gives out an address
   * that is the relay's, and listens on the same ports of the usual one.
   */
  public static String startThrottledCluster(Tool tool, int megabitsPerSecond) throws IOException {
    int push = freePort(FIRST_RELAYED_PORT);
    int fetch = push + 1;
    ThrottledLink link = tool.closeOnExit(new ThrottledLink(megabitsPerSecond));
    for (int port : List.of(push, fetch)) {
      link.relay(
          new InetSocketAddress(RELAY_HOST, port),
          new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    }
    return startCluster(
        tool,
        List.of(
            "--worker-host",
            RELAY_HOST,
            "--conf",
            "celeborn.worker.push.port=" + push,
            "--conf",
            "celeborn.worker.fetch.port=" + fetch));
  }

  private static String startCluster(Tool tool, List<String> options) throws IOException {
    tool.progress("Starting a Celeborn cluster with one worker");
    String script = Workspace.ROOT.resolve("dev/celeborn").toString();
    Path directory = Workspace.newScratchDirectory("cluster");
    List<String> command = new ArrayList<>(List.of(script, "up", "--workers", "1"));
    command.addAll(List.of("--port", "" + freePort(FIRST_CLUSTER_PORT), "--dir", "" + directory));
    command.addAll(options);
    Process up = launch(command.toArray(String[]::new));
    // Kept after a failed start, for the servers' logs.
    tool.closeOnExit(
        () -> {
          boolean started = up.waitFor() == 0;
          if (launch(script, "down", "--dir", directory.toString()).waitFor() == 0 && started) {
            Directories.deleteTree(directory);
          }
        });
    List<String> output = up.inputReader(UTF_8).lines().toList();
    if (up.onExit().join().exitValue() != 0 || output.isEmpty()) {
      throw ToolException.failed("dev/celeborn up failed; correct or unset CELEBORN_HOME");
    }
    return output.get(output.size() - 1).strip();
  }

  private static Process launch(String... command) throws IOException {
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  // A master and a worker take six ports each. The range is below the system's ephemeral ports.
  private static int freePort(int first) {
    return IntStream.range(first, first + 100)
        .filter(port -> IntStream.range(port, port + 12).allMatch(CelebornEndpoint::isFree))
        .findFirst()
        .orElseThrow(() -> badInput("no ports are free for a cluster; use --celeborn HOST:PORT"));
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }
}
