package dev.faro.tools.chaos;

import dev.faro.testing.Directories;
import dev.faro.testing.Polling;
import dev.faro.testing.cluster.ScriptedCluster;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One round's faults of a service's servers, and their repair. */
final class ServerFaults {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String WORKER = "worker";
  private static final String MASTER = "master";
  private static final String DISK_CHECK = "Updated diskInfos";
  private static final Pattern ROLE_CHANGE = Pattern.compile("changes role from +\\w+ to (\\w+)");

  private final String backend;
  private final StandaloneApplication application;
  private final Services services;
  private final Set<File> earlierGenerations;
  private final List<Runnable> repairs = new CopyOnWriteArrayList<>();

  ServerFaults(String backend, StandaloneApplication application, Services services) {
    this.backend = backend;
    this.application = application;
    this.services = services;
    this.earlierGenerations = services.generations(backend, application.serviceAppPrefix());
  }

  /** A running server that holds part of this round's shuffles, if one does. */
  Optional<Integer> holder(int choice) {
    List<Integer> holders =
        IntStream.range(0, Services.WORKERS)
            .filter(server -> servers().process(server).isPresent() && !filesOn(server).isEmpty())
            .boxed()
            .toList();
    return holders.isEmpty() ? Optional.empty() : Optional.of(holders.get(choice % holders.size()));
  }

  Optional<ProcessHandle> process(int server) {
    return servers().process(server);
  }

  void kill(int server) {
    servers().kill(server);
    repairs.add(() -> servers().restart(server));
  }

  void restartGracefully(int worker) {
    servers().end(WORKER, worker, "TERM");
    servers().resume(WORKER, worker);
  }

  /** Returns whether there was one. */
  boolean killLeader() {
    Optional<Integer> leader =
        IntStream.range(0, Services.MASTERS).boxed().filter(this::leads).findFirst();
    leader.ifPresent(
        master -> {
          servers().end(MASTER, master, "KILL");
          repairs.add(() -> servers().resume(MASTER, master));
        });
    return leader.isPresent();
  }

  /**
   * Deletes what one worker holds of the round, and returns whether a reader would have used it.
   */
  boolean loseReplica(int worker) {
    List<File> files = filesOn(worker);
    boolean anyPrimary =
        files.stream().anyMatch(file -> file.getName().endsWith("-0") && file.length() > 0);
    files.forEach(file -> Directories.deleteTree(file.toPath()));
    return anyPrimary;
  }

  /** Returns a test of whether a worker has split one of the application's partitions for it. */
  BooleanSupplier fillDisk() throws IOException {
    long before = splits();
    startHog().store(1, Services.DISK_MEGABYTES + 1);
    awaitDiskChecks();
    repairs.add(this::awaitDiskChecks);
    return () -> splits() > before;
  }

  void exceedQuota() throws IOException {
    Hog hog = startHog();
    hog.store(Services.WORKERS, Services.QUOTA_MEGABYTES / Services.WORKERS + 2);
    Polling.await("the quota to be exceeded", PATIENCE, hog::isOverQuota);
    repairs.add(
        () ->
            Polling.await(
                "the quota to be free", PATIENCE, () -> application.outage(backend).isEmpty()));
  }

  void repair() {
    repairs.forEach(Runnable::run);
  }

  private Hog startHog() {
    Hog hog = new Hog(application.context().conf());
    repairs.add(
        () -> {
          hog.close();
          Polling.await(
              "the hog's data to go",
              PATIENCE,
              () -> services.generations(backend, Hog.APP_ID_PREFIX).isEmpty());
        });
    return hog;
  }

  /** A worker looks at its disk once for each heartbeat. */
  private void awaitDiskChecks() {
    long[] before =
        IntStream.range(0, Services.WORKERS).mapToLong(i -> logged(i, DISK_CHECK)).toArray();
    Polling.await(
        "the workers to look at their disks",
        PATIENCE,
        () ->
            IntStream.range(0, Services.WORKERS).allMatch(i -> logged(i, DISK_CHECK) > before[i]));
  }

  private long splits() {
    String split =
        "hardSplit\\s+diskFull:true,(?s:.){0,200}?fileName:\\S*"
            + Pattern.quote(application.serviceAppPrefix());
    return IntStream.range(0, Services.WORKERS).mapToLong(worker -> logged(worker, split)).sum();
  }

  private long logged(int worker, String pattern) {
    return Pattern.compile(pattern).matcher(servers().log(WORKER, worker)).results().count();
  }

  private boolean leads(int master) {
    return ROLE_CHANGE
        .matcher(servers().log(MASTER, master))
        .results()
        .reduce((earlier, later) -> later)
        .filter(change -> change.group(1).equals("LEADER"))
        .isPresent();
  }

  private List<File> filesOn(int server) {
    return services
        .generationsOn(backend, server, application.serviceAppPrefix())
        .filter(generation -> !earlierGenerations.contains(generation))
        .flatMap(Directories::filesBelow)
        .toList();
  }

  private ScriptedCluster servers() {
    return services.of(backend);
  }
}
