package dev.faro.tools.chaos;

import static dev.faro.tools.ToolException.badInput;

import dev.faro.FaroShuffleManager;
import dev.faro.shim.Scala;
import dev.faro.testing.Answer;
import dev.faro.testing.cluster.Jars;
import dev.faro.testing.cluster.SparkHome;
import dev.faro.tools.LocalSpark;
import dev.faro.tools.Options;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** {@code dev/chaos}: checksummed queries on real processes, under a seeded schedule of faults. */
final class Chaos {
  private final Tool tool;
  private final int seed;
  private final List<String> backends;
  private final List<FrameKind> frames;
  private final List<Round> rounds;
  private final Path home = Path.of(System.getenv("SPARK_HOME"));
  private final Map<Query, Answer> stockAnswers = new EnumMap<>(Query.class);
  private final Tally tally = new Tally();

  public static void main(String[] arguments) {
    Tool.run(
        "chaos",
        tool -> {
          try {
            new Chaos(
                    tool,
                    new Options(
                        arguments, "--seed", "--rounds", "--from", "--backends", "--frames"))
                .run();
          } catch (InterruptedException e) {
            throw Scala.raise(e);
          }
        });
  }

  private Chaos(Tool tool, Options options) {
    this.tool = tool;
    seed = options.count("--seed", 0, 1);
    int last = options.count("--rounds", 1, 20);
    int first = options.count("--from", 1, 1);
    if (first > last) {
      throw badInput("--from is %d; give at most --rounds, which is %d".formatted(first, last));
    }
    List<String> installed = Round.BACKENDS.stream().filter(Chaos::isInstalled).toList();
    backends = options.choices("--backends", Round.BACKENDS, name -> name).orElse(installed);
    for (String backend : backends) {
      if (!installed.contains(backend)) {
        throw badInput(
            "%s needs its servers; set %s as docs/contributing.md says"
                .formatted(backend, variableOf(backend)));
      }
    }
    List<FrameKind> kinds = List.of(FrameKind.values());
    frames = options.choices("--frames", kinds, kind -> kind.label).orElse(kinds);
    rounds = Schedule.draw(seed, last, backends, frames).subList(first - 1, last);
  }

  private static boolean isInstalled(String backend) {
    return !Round.outlivesExecutors(backend)
        || !System.getenv().getOrDefault(variableOf(backend), "").isEmpty();
  }

  private static String variableOf(String backend) {
    return backend.equals(Round.STORAGE) ? "FARO_WEED" : backend.toUpperCase(Locale.ROOT) + "_HOME";
  }

  private void run() throws IOException, InterruptedException {
    System.out.println("Schedule for seed " + seed);
    rounds.forEach(System.out::println);
    List<Path> shippedJars = createSparkHome();
    findStockAnswers();
    Services services = Services.start(tool, backends, home);
    tool.<AutoCloseable>closeOnExit(Processes::killExecutors);
    List<String> stored = new ArrayList<>();
    int played = 0;
    while (played < rounds.size()) {
      Round first = rounds.get(played);
      tool.progress(
          "Starting Spark, with %s and %s".formatted(first.setup().label, first.frames().label));
      try (var application =
          new StandaloneApplication(home, shippedJars, services, first.setup(), first.frames())) {
        played += play(rounds.subList(played, rounds.size()), application, services);
        stored.addAll(Leftovers.inServices(services, backends, application.serviceAppPrefix()));
      }
    }
    if (services.store() != null) {
      stored.addAll(services.store().objects());
    }
    System.out.print(System.lineSeparator() + tally.table(backends));
    System.out.println("Files left in services: " + stored.size());
    stored.forEach(file -> System.out.println("  " + file));
    if (!tally.badRounds().isEmpty()) {
      throw ToolException.failed(
          "rounds %s went wrong; replay round N with --seed %d --backends %s --frames %s --from N --rounds N, and see .dev/logs/chaos.log and %s"
              .formatted(
                  tally.badRounds(),
                  seed,
                  String.join(",", backends),
                  frames.stream().map(kind -> kind.label).collect(Collectors.joining(",")),
                  home));
    }
    if (!stored.isEmpty()) {
      throw ToolException.failed("servers kept files of cleaned shuffles; see .dev/logs/chaos.log");
    }
  }

  /** Plays rounds until one needs a new application, and returns how many. */
  private int play(List<Round> remaining, StandaloneApplication application, Services services)
      throws IOException, InterruptedException {
    int played = 0;
    for (Round round : remaining) {
      if (round.setup() != remaining.get(0).setup()
          || round.frames() != remaining.get(0).frames()) {
        break;
      }
      application.awaitExecutors();
      Answer expected = stockAnswers.get(round.query());
      Outcome outcome =
          new Trial(round, application, services)
              .run(expected, home.resolve("hung-round-" + round.number()));
      if (outcome.verdict() != Verdict.HUNG) {
        outcome = outcome.leaving(Leftovers.onExecutors(application.context()));
      }
      tool.progress("Round %d: %s".formatted(round.number(), outcome));
      tally.add(round, outcome);
      played++;
      if (outcome.verdict() == Verdict.HUNG || outcome.verdict() == Verdict.LEFT_BEHIND) {
        break;
      }
    }
    return played;
  }

  /** In an application without Faro, since with opaque frames Faro carries every shuffle. */
  private void findStockAnswers() throws IOException {
    // Spark remembers its first local directory, and this JVM's workers give it to executors.
    try (SparkSession stock =
        LocalSpark.start(home.resolve("local"), Map.of("spark.sql.shuffle.partitions", "2"))) {
      rounds.forEach(
          round ->
              stockAnswers.computeIfAbsent(
                  round.query(), query -> Answer.of(stock.sql(query.sql()))));
    }
  }

  /** Returns the jars that are left out of it, for the application to ship. */
  private List<Path> createSparkHome() throws IOException {
    Path faro = Jars.holding(FaroShuffleManager.class);
    List<Path> shipped = List.of(faro, Jars.celebornClient(), Jars.uniffleClient());
    SparkHome.create(
        home,
        Jars.on(System.getProperty("java.class.path")).stream()
            .filter(jar -> !shipped.contains(jar))
            .toList());
    return Stream.concat(shipped.stream(), Stream.of(Jars.packTestClasses(home))).toList();
  }
}
