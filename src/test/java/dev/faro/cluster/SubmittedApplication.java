package dev.faro.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.faro.testing.Directories;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.celeborn.CelebornClient;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.cluster.Jars;
import dev.faro.testing.cluster.SparkHome;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.spark.deploy.SparkSubmit;
import org.assertj.core.api.Assertions;

/**
 * An application started as a user would: by {@code spark-submit}, from a Spark that knows nothing
 * of Faro. Its directory is kept, for the driver's and the executors' logs.
 */
final class SubmittedApplication implements AutoCloseable {
  static final List<String> BACKENDS =
      UniffleCluster.isInstalled()
          ? List.of("local", "celeborn", "flight", "storage", "uniffle")
          : List.of("local", "celeborn", "flight", "storage");

  private static final int STEP_TIMEOUT_MINUTES = 10;
  private static final String ISOLATED_JARS = "spark.faro.celeborn.jars";

  private final Path home;
  private final Process driver;
  private final Writer steps;
  private final BufferedReader replies;

  SubmittedApplication(int executors, int coresEach, Map<String, String> settings)
      throws IOException {
    BareSpark spark = BareSpark.install();
    home = spark.home();
    String master = "local-cluster[%d,%d,1024]".formatted(executors, coresEach);
    driver =
        spark
            .command(SparkSubmit.class, arguments(master, settings))
            .redirectError(home.resolve("driver.log").toFile())
            .start();
    steps = driver.outputWriter(UTF_8);
    replies = driver.inputReader(UTF_8);
  }

  /** Runs a step in the driver's JVM. The step and its result must be serializable. */
  @SuppressWarnings("unchecked")
  <T> T call(DriverMain.Step<T> step) {
    try {
      steps.write(Wire.encode(step) + "\n");
      steps.flush();
      Optional<String> line =
          CompletableFuture.supplyAsync(() -> replies.lines().filter(Wire::holdsObject).findFirst())
              .get(STEP_TIMEOUT_MINUTES, MINUTES);
      Object reply = Wire.decode(line.orElseThrow(() -> new IOException("The driver exited")));
      if (reply instanceof DriverMain.Failure failure) {
        throw new AssertionError("Logs are in " + home + "\n" + failure.stackTrace());
      }
      return (T) reply;
    } catch (IOException
        | ClassNotFoundException
        | ExecutionException
        | InterruptedException
        | TimeoutException e) {
      kill();
      throw new AssertionError("The driver gave no answer; logs are in " + home, e);
    }
  }

  /** The names of the shuffle files on all executors. */
  List<String> shuffleFiles() {
    return Directories.filesBelow(home.resolve("local").toFile())
        .map(File::getName)
        .filter(name -> name.contains("shuffle_"))
        .toList();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    List<ProcessHandle> executors = driver.descendants().toList();
    try {
      steps.close();
      if (!driver.waitFor(2, MINUTES) || driver.exitValue() != 0) {
        throw new AssertionError("The driver did not exit cleanly; logs are in " + home);
      }
    } finally {
      kill();
      executors.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private void kill() {
    Stream.concat(Stream.of(driver.toHandle()), driver.descendants())
        .toList()
        .forEach(ProcessHandle::destroyForcibly);
  }

  private List<String> arguments(String master, Map<String, String> settings) {
    List<String> command = new ArrayList<>();
    command.addAll(List.of("--master", master, "--class", DriverMain.class.getName()));
    // Steps are lambdas of test classes, which do not link without AssertJ.
    Path assertions = Jars.holding(Assertions.class);
    String jars = Artifacts.faroJar() + "," + assertions;
    Map<String, String> all = withDefaults(settings);
    if (UniffleCluster.isInstalled()) {
      jars += "," + Jars.uniffleClient();
      all.putAll(UniffleCluster.shared().sparkSettings());
    }
    if (CelebornClient.isIsolated()) {
      // Bare names, so that executors find the client only if Spark has shipped it.
      String paths = all.get(ISOLATED_JARS);
      command.addAll(List.of("--jars", jars, "--files", paths));
      all.put(ISOLATED_JARS, paths.replaceAll("[^,]*/", ""));
    } else {
      command.addAll(List.of("--jars", jars + "," + Jars.celebornClient()));
    }
    all.forEach((key, value) -> command.addAll(List.of("--conf", key + "=" + value)));
    command.add(Jars.packTestClasses(home).toString());
    return command;
  }

  private Map<String, String> withDefaults(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(CelebornCluster.shared().sparkSettings());
    all.put("spark.shuffle.manager", "dev.faro.FaroShuffleManager");
    all.putAll(StoragePaths.inFolder(home.resolve("storage")));
    all.put("spark.faro.strict", "true");
    // No test here is about an outage, and a busy machine must not look like one.
    all.put("spark.faro.backend.probeTimeout", "2min");
    all.put("spark.celeborn.client.push.timeout", "2min");
    all.put("spark.celeborn.client.fetch.timeout", "2min");
    all.put("spark.ui.enabled", "false");
    all.put("spark.local.dir", home.resolve("local").toString());
    all.put("spark.executor.memory", "1g");
    all.put("spark.executor.extraJavaOptions", String.join(" ", SparkHome.LEAN_JVM));
    all.put("spark.unsafe.exceptionOnMemoryLeak", "true");
    all.put("spark.sql.shuffle.partitions", "5");
    all.putAll(settings);
    return all;
  }
}
