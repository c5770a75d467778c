package dev.faro.tools.bench;

import static dev.faro.tools.ToolException.badInput;

import dev.faro.comet.Comet;
import dev.faro.shim.SparkLine;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.celeborn.CelebornClient;
import dev.faro.testing.cluster.ScriptedCluster;
import dev.faro.testing.s3.S3Server;
import dev.faro.tools.CelebornEndpoint;
import dev.faro.tools.Environment;
import dev.faro.tools.LocalSpark;
import dev.faro.tools.Options;
import dev.faro.tools.Tool;
import dev.faro.tools.Workspace;
import dev.faro.tools.data.ParquetTables;
import dev.faro.tools.race.Contender;
import dev.faro.tools.race.ContenderProcess;
import dev.faro.tools.race.Race;
import dev.faro.tools.race.ResultTable;
import dev.faro.tools.race.WorkloadResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code dev/bench}: the benchmark workloads under several contenders. */
final class Bench {
  private final Tool tool;
  private final String startedAt = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
  private final WorkloadSet set;
  private final List<SqlCase> workloads;
  private final List<Contender> contenders;
  private final Optional<String> givenEndpoint;
  private final Optional<Path> profileDirectory;
  private final Path resultFile;
  private final int executors;
  private final int firstHeapMegabytes;
  private final BenchReport.Settings settings;
  private Optional<FarStore> farStore = Optional.empty();

  public static void main(String[] arguments) {
    String[] flags = {
      "--scale",
      "--set",
      "--cases",
      "--executors",
      "--link",
      "--runs",
      "--warmups",
      "--contenders",
      "--celeborn",
      "--conf",
      "--heap",
      "--jfr",
      "--out"
    };
    Tool.run("bench", tool -> new Bench(tool, new Options(arguments, flags)).run());
  }

  /** Checks every option before anything slow begins. */
  private Bench(Tool tool, Options options) throws IOException {
    this.tool = tool;
    set = chooseSet(options);
    workloads = chooseWorkloads(options, set.workloads(tool), SparkLine.NAME, tool::progress);
    givenEndpoint = options.text("--celeborn").map(CelebornEndpoint::requireReachable);
    boolean hasCelebornHome = !System.getenv().getOrDefault("CELEBORN_HOME", "").isEmpty();
    contenders =
        set.adapt(
            chooseContenders(
                options,
                givenEndpoint.isPresent() || hasCelebornHome,
                UniffleCluster.isInstalled()));
    profileDirectory = options.path("--jfr");
    executors = options.count("--executors", 0, 0);
    firstHeapMegabytes =
        options.text("--heap").isPresent()
            ? options.count("--heap", HeapSearch.FIRST_MEGABYTES, 0)
            : 0;
    if (firstHeapMegabytes > 0 && executors > 0) {
      throw badInput("--heap runs tasks in the driver; leave --executors out");
    }
    settings =
        new BenchReport.Settings(
            set.label(),
            options.scale("--scale", 1),
            options.count("--warmups", 0, 1),
            options.count("--runs", 1, 3),
            LocalSpark.master(executors),
            ContenderProcess.JVM_OPTIONS,
            profileDirectory.isPresent(),
            options.count("--link", 0, 0));
    if (settings.linkMegabits() > 0
        && (givenEndpoint.isPresent() || contenders.stream().noneMatch(Contender::needsCeleborn))) {
      throw badInput(
          "--link throttles a cluster that this tool starts; set CELEBORN_HOME, leave --celeborn out and choose a Celeborn contender");
    }
    String defaultName = startedAt.replace(":", "") + ".json";
    resultFile = options.path("--out").orElse(Workspace.DEV.resolve("bench").resolve(defaultName));
    if (Files.exists(resultFile) && !Files.isRegularFile(resultFile)) {
      throw badInput(resultFile + " is not a regular file; give --out a file name");
    }
    createDirectory("--out", resultFile.getParent());
    profileDirectory.ifPresent(directory -> createDirectory("--jfr", directory));
  }

  private static WorkloadSet chooseSet(Options options) {
    List<WorkloadSet> sets =
        options
            .choices("--set", List.of(WorkloadSet.values()), WorkloadSet::label)
            .orElse(List.of(WorkloadSet.STANDARD));
    if (sets.size() > 1) {
      throw badInput("--set names several; give one");
    }
    return sets.get(0);
  }

  /** Leaves out, with a notice, what cannot run on this Spark line. */
  static List<SqlCase> chooseWorkloads(
      Options options, List<SqlCase> known, String sparkLine, Consumer<String> notices) {
    List<SqlCase> runnable = new ArrayList<>();
    for (SqlCase workload : options.choices("--cases", known, SqlCase::name).orElse(known)) {
      TableFormat.obstacle(workload, sparkLine)
          .ifPresentOrElse(
              reason -> notices.accept("Skipping " + workload.name() + ": " + reason),
              () -> runnable.add(workload));
    }
    if (runnable.isEmpty()) {
      throw badInput(
          "none of these workloads runs on Spark " + sparkLine + "; change FARO_SPARK_LINE");
    }
    return runnable;
  }

  static List<Contender> chooseContenders(Options options, boolean hasCluster, boolean hasUniffle) {
    List<Contender> defaults =
        Contender.ALL.stream()
            .filter(each -> obstacle(each, hasCluster, hasUniffle).isEmpty())
            .toList();
    List<Contender> chosen =
        options.choices("--contenders", Contender.ALL, Contender::name).orElse(defaults);
    for (Contender contender : chosen) {
      Optional<String> obstacle = obstacle(contender, hasCluster, hasUniffle);
      if (obstacle.isPresent()) {
        throw badInput(contender.name() + " needs " + obstacle.get());
      }
    }
    Map<String, String> faroSettings = options.settings("--conf");
    if (!faroSettings.isEmpty() && chosen.stream().noneMatch(Contender::isFaro)) {
      throw badInput("--conf applies to Faro contenders only; add one to --contenders");
    }
    return chosen.stream().map(each -> each.isFaro() ? each.with(faroSettings) : each).toList();
  }

  private static Optional<String> obstacle(
      Contender contender, boolean hasCluster, boolean hasUniffle) {
    if (contender.isComet() && !SparkLine.NAME.equals(Comet.KNOWN_SPARK)) {
      return Optional.of("another Spark; set FARO_SPARK_LINE=" + Comet.KNOWN_SPARK);
    } else if (contender.needsCeleborn() && !CelebornClient.linksHere()) {
      return Optional.of("Spark 3.5, which Celeborn's client is for; unset FARO_SPARK_LINE");
    } else if (contender.needsUniffle() && !contender.isFaro() && !SparkLine.NAME.equals("3.5")) {
      return Optional.of("Spark 3.5, which Uniffle's manager is for; unset FARO_SPARK_LINE");
    } else if (contender.needsUniffle() && !hasUniffle) {
      return Optional.of("Uniffle's servers; set UNIFFLE_HOME");
    } else if (contender.needsS3() && !S3Server.isInstalled()) {
      return Optional.of("an S3 server; set FARO_WEED to SeaweedFS's weed");
    } else if (contender.needsCeleborn() && !hasCluster) {
      return Optional.of("a cluster; add --celeborn HOST:PORT or set CELEBORN_HOME");
    }
    return Optional.empty();
  }

  private void run() throws IOException {
    Map<String, String> tables = ParquetTables.find(set.ensureTables(tool, settings.scale()));
    Map<String, String> formats = TableFormat.install(tool, workloads, SparkLine.NAME);
    List<Contender> connected = startServices().stream().map(each -> each.with(formats)).toList();
    if (firstHeapMegabytes > 0) {
      List<Contender> others = connected.stream().filter(Contender::isFaro).toList();
      Contender sort = set.adapt(List.of(Contender.SORT)).get(0).with(formats);
      new HeapSearch(tool, set, tables).run(workloads, sort, others, firstHeapMegabytes);
      return;
    }
    Race race = new Race(tool, start(connected, tables), settings.warmups(), settings.runs());
    Map<String, Map<String, String>> sparkSettings = new LinkedHashMap<>();
    for (ContenderProcess process : race.processes()) {
      sparkSettings.put(process.contender().name(), process.contender().settings());
    }
    List<WorkloadResult> results = new ArrayList<>();
    for (SqlCase workload : workloads) {
      WorkloadResult result =
          race.run(
              workload,
              (process, plan) -> {
                if (set.mustBeCarried(workload, plan)) {
                  process.requireCarried(plan);
                }
                if (process.contender().isFar()) {
                  farStore.orElseThrow().endRun();
                }
              });
      System.out.printf(
          "%n%s. %s %s%n%s%n",
          result.name(), result.answerCheck(), result.carried(), ResultTable.format(result));
      farStore.ifPresent(store -> System.out.println(store.endWorkload()));
      results.add(result);
      // Saved each time, so that a late failure does not cost the earlier workloads.
      new BenchReport(
              BenchReport.FORMAT_VERSION,
              startedAt,
              results.size() == workloads.size(),
              Environment.current(),
              settings,
              sparkSettings,
              results)
          .save(resultFile);
    }
    if (results.size() > 1) {
      System.out.printf(
          "Total%n%s%n", ResultTable.format(WorkloadResult.total(results, contenders)));
    }
    System.out.println("Ratios above 1 favour Faro. CPU time is that of Spark's JVMs alone.");
    System.out.println("Results: " + resultFile + "\nChart: " + BenchReport.chartFile(resultFile));
    profileDirectory.ifPresent(directory -> System.out.println("Profiles: " + directory));
  }

  /** Returns the contenders, with the addresses of the services that they need. */
  private List<Contender> startServices() throws IOException {
    Optional<String> endpoint = givenEndpoint;
    if (endpoint.isEmpty() && contenders.stream().anyMatch(Contender::needsCeleborn)) {
      endpoint =
          Optional.of(
              settings.linkMegabits() > 0
                  ? CelebornEndpoint.startThrottledCluster(tool, settings.linkMegabits())
                  : CelebornEndpoint.startCluster(tool));
    }
    Map<String, String> uniffle =
        contenders.stream().anyMatch(Contender::needsUniffle) ? startUniffle() : Map.of();
    if (contenders.stream().anyMatch(Contender::isFar)) {
      farStore = Optional.of(tool.closeOnExit(new FarStore(S3Server.shared())));
    }
    List<Contender> connected = new ArrayList<>();
    for (Contender contender : contenders) {
      if (contender.needsS3()) {
        S3Server server = S3Server.shared();
        connected.add(
            contender.with(
                server.sparkSettings(
                    contender.isFar() ? farStore.orElseThrow().port() : server.port())));
      } else if (contender.needsUniffle()) {
        connected.add(contender.with(uniffle));
      } else {
        connected.add(endpoint.map(contender::pushingTo).orElse(contender));
      }
    }
    return connected;
  }

  private List<ContenderProcess> start(List<Contender> connected, Map<String, String> tables)
      throws IOException {
    List<ContenderProcess> processes = new ArrayList<>();
    for (Contender contender : connected) {
      tool.progress("Starting " + contender.name());
      ContenderProcess process = new ContenderProcess(tool, contender, executors);
      process.start(tables, profileDirectory).forEach(tool::progress);
      processes.add(process);
    }
    return processes;
  }

  private Map<String, String> startUniffle() {
    tool.progress("Starting a Uniffle cluster with one server");
    ScriptedCluster servers = tool.closeOnExit(new ScriptedCluster("uniffle", "server", 1));
    return Map.of(
        "spark.rss.coordinator.quorum",
        servers.endpoint(),
        "spark.rss.storage.type",
        "MEMORY_LOCALFILE");
  }

  private static void createDirectory(String flag, Path directory) {
    try {
      Files.createDirectories(directory);
    } catch (IOException e) {
      throw badInput("cannot create the directory " + directory + "; give " + flag + " another");
    }
  }
}
