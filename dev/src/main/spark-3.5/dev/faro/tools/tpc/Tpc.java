package dev.faro.tools.tpc;

import static dev.faro.tools.ToolException.badInput;

import dev.faro.tools.CelebornEndpoint;
import dev.faro.tools.Options;
import dev.faro.tools.SparkTestJar;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import dev.faro.tools.Workspace;
import dev.faro.tools.race.Ranking;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.slf4j.LoggerFactory;

/** {@code dev/tpc}: the TPC-H and TPC-DS queries under Faro, against stock Spark's answers. */
final class Tpc {
  private static final String LOCAL = "local";
  private static final String CELEBORN = "celeborn";

  private final Tool tool;
  private final double scale;
  private final List<Query> queries;
  private final Optional<String> endpoint;
  private final List<String> backends;
  private final Map<Benchmark, Path> data = new EnumMap<>(Benchmark.class);
  private final Map<Query, String> texts = new HashMap<>();

  private Tpc(Tool tool, Options options) {
    this.tool = tool;
    scale = options.scale("--scale", 1);
    queries = options.choices("--queries", Query.ALL, Query::name).orElse(Query.ALL);
    endpoint = options.text("--celeborn").map(CelebornEndpoint::requireReachable);
    boolean hasCluster =
        endpoint.isPresent() || !System.getenv().getOrDefault("CELEBORN_HOME", "").isEmpty();
    List<String> both = List.of(LOCAL, CELEBORN);
    backends =
        options
            .choices("--backends", both, name -> name)
            .orElse(hasCluster ? both : List.of(LOCAL));
    if (backends.contains(CELEBORN) && !hasCluster) {
      throw badInput(
          "the celeborn backend has no cluster; add --celeborn HOST:PORT or set CELEBORN_HOME");
    }
  }

  public static void main(String[] arguments) {
    String[] flags = {"--scale", "--queries", "--backends", "--celeborn"};
    Tool.run("tpc", tool -> new Tpc(tool, new Options(arguments, flags)).run());
  }

  private void run() throws IOException {
    try (SparkTestJar jar = SparkTestJar.open(tool)) {
      for (Query query : queries) {
        texts.put(query, query.text(jar));
      }
    }
    for (Benchmark benchmark : queries.stream().map(Query::benchmark).distinct().toList()) {
      data.put(benchmark, benchmark.ensureData(tool, scale));
    }
    answerMissing("stock", SavedAnswers.stock(scale), () -> Engine.stock(data));
    List<Scorecard> cards = new ArrayList<>();
    for (String backend : backends) {
      SavedAnswers answers = SavedAnswers.faro(scale, backend);
      answerMissing(backend, answers, () -> Engine.faro(backend, settings(backend), data));
      cards.add(judge(backend, answers));
    }
    cards.forEach(card -> System.out.printf("%n%s", card.summary()));
    if (!cards.stream().allMatch(Scorecard::passes)) {
      throw ToolException.failed(
          "not every query equals stock Spark's; see the summary and " + Workspace.log("tpc"));
    }
  }

  private interface EngineFactory {
    Engine create() throws IOException;
  }

  private void answerMissing(String name, SavedAnswers answers, EngineFactory factory)
      throws IOException {
    List<Query> missing = queries.stream().filter(q -> answers.outcome(q).isEmpty()).toList();
    tool.progress(
        "%s: %d queries to run, %d answers saved earlier"
            .formatted(name, missing.size(), queries.size() - missing.size()));
    if (missing.isEmpty()) {
      return;
    }
    try (Engine engine = tool.closeOnExit(factory.create())) {
      for (Query query : missing) {
        try {
          Outcome outcome = Outcome.of(plan(engine, query));
          answers.save(query, outcome);
          tool.progress("  %s %s: %d rows".formatted(name, query.name(), outcome.rows().size()));
        } catch (Exception e) {
          LoggerFactory.getLogger(Tpc.class).error("{} failed on {}", query.name(), name, e);
          tool.progress(
              "  %s %s failed: %s".formatted(name, query.name(), ToolException.firstLine(e)));
        }
      }
    }
  }

  private Scorecard judge(String backend, SavedAnswers answers) throws IOException {
    SavedAnswers stockAnswers = SavedAnswers.stock(scale);
    Scorecard card = new Scorecard(backend);
    try (Engine engine = tool.closeOnExit(Engine.stock(data))) {
      for (Query query : queries) {
        Outcome stock = stockAnswers.outcome(query).orElse(null);
        Outcome faro = answers.outcome(query).orElse(null);
        if (stock == null || faro == null) {
          card.addFailure(query);
          continue;
        }
        int length = stock.rows().size();
        Verdict verdict =
            Verdict.of(
                stock,
                faro,
                backend,
                () -> stockAnswers.ranking(query, () -> Ranking.of(plan(engine, query), length)));
        card.add(query, verdict, faro);
      }
    }
    return card;
  }

  private Dataset<Row> plan(Engine engine, Query query) {
    return engine.plan(query.benchmark(), texts.get(query));
  }

  private Map<String, String> settings(String backend) throws IOException {
    if (!backend.equals(CELEBORN)) {
      return Map.of();
    }
    String master = endpoint.isPresent() ? endpoint.get() : CelebornEndpoint.startCluster(tool);
    return Map.of("spark.celeborn.master.endpoints", master);
  }
}
