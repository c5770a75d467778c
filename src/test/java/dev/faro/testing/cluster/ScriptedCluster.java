package dev.faro.testing.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.testing.Directories;
import dev.faro.testing.Polling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * A service's real servers, which a script in {@code dev/} starts. Those with data count from 0.
 */
public final class ScriptedCluster implements AutoCloseable {
  private static final String SERVER_JVM_OPTIONS =
      "-Xmx512m -XX:MaxDirectMemorySize=1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1";
  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(90);
  private static final int PORTS_PER_SERVER = 6;
  private static final int MAX_MASTERS = 3;

  private final String script;
  private final String role;
  private final Path runDirectory;
  private final String endpoint;
  private final int count;

  /** The servers would outlive a JVM that exits in the middle of a test. */
  private final Thread stopOnExit = new Thread(this::stop, "stop-servers");

  /** {@code role} is what the script calls the servers that hold data. */
  public ScriptedCluster(String service, String role, int count, String... settings) {
    this(service, role, count, List.of(), settings);
  }

  /** {@code options} are the script's. */
  public ScriptedCluster(
      String service, String role, int count, List<String> options, String... settings) {
    this.count = count;
    this.script =
        Path.of(System.getProperty("faro.root", ""), "dev", service).toAbsolutePath().toString();
    this.role = role;
    this.runDirectory = Directories.createTemporary(service + "-");
    List<String> up = new ArrayList<>(List.of(script, "up", "--dir", runDirectory.toString()));
    int port = firstOfFreePorts(PORTS_PER_SERVER * (count + MAX_MASTERS));
    up.addAll(List.of("--" + role + "s", "" + count, "--port", "" + port));
    up.addAll(options);
    for (String setting : settings) {
      up.addAll(List.of("--conf", setting));
    }
    this.endpoint = run(up.toArray(String[]::new));
    Runtime.getRuntime().addShutdownHook(stopOnExit);
  }

  public String endpoint() {
    return endpoint;
  }

  /** Of those with data that run. */
  public List<ProcessHandle> processes() {
    return IntStream.range(0, count)
        .mapToObj(i -> process(role, i))
        .flatMap(Optional::stream)
        .toList();
  }

  /**
   * Empty if it has ended. A dead process lives until it is reaped, but loses its command at once.
   */
  public Optional<ProcessHandle> process(String kind, int index) {
    return ProcessHandle.of(Long.parseLong(read(name(kind, index) + ".pid").strip()))
        .filter(process -> process.info().command().orElse("").endsWith("/java"));
  }

  public Optional<ProcessHandle> process(int index) {
    return process(role, index);
  }

  /** The data directories of those that run. */
  public List<Path> dataDirectories() {
    return IntStream.range(0, count)
        .filter(index -> process(index).isPresent())
        .mapToObj(this::dataDirectory)
        .toList();
  }

  public Path dataDirectory(int index) {
    return runDirectory.resolve(name(role, index));
  }

  /** Since its last start. */
  public String log(String kind, int index) {
    return read(name(kind, index) + ".log");
  }

  public void kill(int index) {
    end(role, index, "KILL");
  }

  /** Sends a signal, and waits for the exit. */
  public void end(String kind, int index, String signal) {
    signal(kind, index, signal);
    Polling.await(
        name(kind, index) + " to exit", EXIT_TIMEOUT, () -> process(kind, index).isEmpty());
  }

  /** Starts a killed server again, with empty disks. */
  public void restart(int index) {
    Directories.children(dataDirectory(index).toFile())
        .forEach(file -> Directories.deleteTree(file.toPath()));
    Path state = runDirectory.resolve(name(role, index) + "-state");
    if (Files.exists(state)) {
      Directories.deleteTree(state);
    }
    resume(role, index);
  }

  /** Starts a server again, with whatever it left. */
  public synchronized void resume(String kind, int index) {
    run(script, "restart-" + kind, Integer.toString(index + 1), "--dir", runDirectory.toString());
  }

  public void signal(int index, String signal) {
    signal(role, index, signal);
  }

  @Override
  public void close() {
    stop();
    try {
      Runtime.getRuntime().removeShutdownHook(stopOnExit);
    } catch (IllegalStateException alreadyExiting) {
      // The hook will find nothing left to stop.
    }
  }

  private synchronized void stop() {
    if (Files.exists(runDirectory)) {
      run(script, "down", "--dir", runDirectory.toString());
      Directories.deleteTree(runDirectory);
    }
  }

  private void signal(String kind, int index, String signal) {
    ProcessHandle server =
        process(kind, index)
            .orElseThrow(() -> new IllegalStateException(name(kind, index) + " is not running."));
    run("bash", "-c", "kill -" + signal + " " + server.pid());
  }

  private String read(String file) {
    try {
      return new String(Files.readAllBytes(runDirectory.resolve(file)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String name(String kind, int index) {
    return kind + (index + 1);
  }

  /** Searches below the ephemeral range, where no outgoing connection can take a port meanwhile. */
  public static int firstOfFreePorts(int count) {
    return ThreadLocalRandom.current()
        .ints(100, 20_000, 30_000)
        .filter(first -> IntStream.range(first, first + count).allMatch(ScriptedCluster::isFree))
        .findFirst()
        .orElseThrow(
            () -> new IllegalStateException("Found no " + count + " free ports in a row."));
  }

  public static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }

  /** Returns the last line that the command printed. */
  private static String run(String... command) {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().putIfAbsent("CELEBORN_JAVA_OPTS", SERVER_JVM_OPTIONS);
    builder.environment().putIfAbsent("UNIFFLE_JAVA_OPTS", SERVER_JVM_OPTIONS);
    try {
      Process process = builder.start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
      }
      return output.substring(output.lastIndexOf('\n') + 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
