package dev.faro.differential;

import dev.faro.differential.ProgramVerdict.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Compares the steps of one program without Faro and with it. Where they differ, it runs the
 * program under other settings, to tell whether Spark fixes that answer.
 */
final class Comparison {
  static final Map<String, String> WITHOUT_FARO = Map.of("spark.faro.enabled", "false");
  static final Map<String, String> WITH_FARO = Map.of("spark.faro.enabled", "true");

  private static final String JOIN_FILTER = "spark.faro.joinFilter.enabled";

  /** Settings that each turn one rewrite off. */
  private static final List<Map<String, String>> SWITCHES =
      List.of(
          Map.of(JOIN_FILTER, "false"),
          Map.of("spark.faro.adaptiveCombine.enabled", "false"),
          Map.of("spark.faro.batchSelect.enabled", "false"),
          Map.of("spark.faro.columnAggregate.enabled", "false"),
          Map.of("spark.faro.columnSort.enabled", "false"),
          Map.of("spark.faro.columnSortAggregate.enabled", "false"),
          Map.of("spark.faro.topK.enabled", "false"),
          Map.of("spark.faro.columnJoin.enabled", "false"),
          Map.of("spark.faro.columnProject.enabled", "false"),
          Map.of("spark.faro.shuffleCollectedValues.enabled", "false"),
          Map.of("spark.faro.keySampling.enabled", "false"),
          Map.of("spark.faro.unsortedRoundRobin.enabled", "false"),
          Map.of("spark.faro.mergeMaps", "never"));

  /**
   * Plans that Spark might as well choose, were the sizes or the timing of its stages different.
   */
  private static final List<Map<String, String>> OTHER_PLANS =
      List.of(
          sparkWith("spark.sql.adaptive.enabled", "false"),
          sparkWith("spark.sql.adaptive.autoBroadcastJoinThreshold", "1g"),
          sparkWith("spark.sql.autoBroadcastJoinThreshold", "1g"),
          sparkWith("spark.sql.autoBroadcastJoinThreshold", "-1"),
          sparkWith("spark.sql.shuffle.partitions", "1"),
          sparkWith("spark.sql.adaptive.coalescePartitions.enabled", "false"));

  private final List<Step> steps;
  private final Function<Map<String, String>, List<Outcome>> runner;
  private final Map<Map<String, String>, List<Outcome>> runs = new HashMap<>();

  /**
   * @param runner runs the program with some settings overridden
   */
  Comparison(List<Step> steps, Function<Map<String, String>, List<Outcome>> runner) {
    this.steps = steps;
    this.runner = runner;
  }

  ProgramVerdict verdict() {
    ProgramVerdict worst = ProgramVerdict.of(Kind.NOT_COMPARED);
    for (int step = 0; step < steps.size() && worst.kind() != Kind.DIFFERS; step++) {
      Optional<Outcome> spark = outcome(WITHOUT_FARO, step);
      if (spark.isEmpty()) {
        break;
      }
      Optional<Outcome> faro = outcome(WITH_FARO, step);
      if (faro.isPresent()) {
        worst = worst.orWorse(compare(step, spark.get(), faro.get()));
      }
    }
    return worst;
  }

  private ProgramVerdict compare(int step, Outcome spark, Outcome faro) {
    if (faro.kind() == Outcome.Kind.HANG && spark.kind() != Outcome.Kind.HANG) {
      return ProgramVerdict.finding("Faro hangs", describe(step, spark, faro));
    } else if (!spark.isAnswer() || faro.kind() == Outcome.Kind.STOPPED) {
      return ProgramVerdict.of(Kind.NOT_COMPARED);
    } else if (spark.sameAs(faro)) {
      return ProgramVerdict.of(
          steps.get(step) instanceof Step.Run ? Kind.AGREES : Kind.NOT_COMPARED);
    } else if (spark.kind() == Outcome.Kind.DATA_ERROR
        && faro.isAnswer()
        && agreesUnder(SWITCHES.get(0), step, spark)) {
      return ProgramVerdict.of(Kind.ERROR_ON_DROPPED_ROW);
    } else if (isOpen(step, spark, faro)) {
      return new ProgramVerdict(Kind.OPEN, "", describe(step, spark, faro));
    }
    return ProgramVerdict.finding(signature(step, spark, faro), describe(step, spark, faro));
  }

  /** Whether Spark, under another plan, ends as Faro does, or gives other rows than its own. */
  private boolean isOpen(int step, Outcome spark, Outcome faro) {
    boolean bothGiveRows = spark.kind() == Outcome.Kind.ROWS && faro.kind() == Outcome.Kind.ROWS;
    return OTHER_PLANS.stream()
        .anyMatch(
            settings ->
                outcome(settings, step)
                    .filter(
                        other ->
                            other.sameAs(faro)
                                || (bothGiveRows
                                    && other.kind() == Outcome.Kind.ROWS
                                    && !other.sameAs(spark)))
                    .isPresent());
  }

  private String signature(int step, Outcome spark, Outcome faro) {
    if (faro.kind() == Outcome.Kind.FAILURE) {
      // Without the numbers and names that change from one program to the next.
      String words = faro.message().replaceAll("\\w*\\d\\w*", "_");
      return "Faro raises %s: %s"
          .formatted(faro.errorClass(), words.substring(0, Math.min(80, words.length())));
    }
    String symptom =
        faro.kind() == Outcome.Kind.DATA_ERROR
            ? "Faro raises " + faro.errorClass()
            : spark.kind() == Outcome.Kind.DATA_ERROR
                ? "Faro does not raise " + spark.errorClass()
                : "Faro gives other rows";
    return symptom
        + SWITCHES.stream()
            .filter(off -> agreesUnder(off, step, spark))
            .findFirst()
            .map(off -> ", unless " + off)
            .orElse("");
  }

  private boolean agreesUnder(Map<String, String> settings, int step, Outcome spark) {
    return outcome(settings, step).filter(spark::sameAs).isPresent();
  }

  private String describe(int step, Outcome spark, Outcome faro) {
    String rows =
        spark.kind() == Outcome.Kind.ROWS && faro.kind() == Outcome.Kind.ROWS
            ? "; " + Verdict.contrast(spark.rows(), faro.rows())
            : "";
    return "at %s, Spark %s and Faro %s%s".formatted(steps.get(step), spark, faro, rows);
  }

  /** Empty if that run ended before the step. */
  private Optional<Outcome> outcome(Map<String, String> overrides, int step) {
    return runs.computeIfAbsent(overrides, runner).stream().skip(step).findFirst();
  }

  private static Map<String, String> sparkWith(String key, String value) {
    Map<String, String> settings = new HashMap<>(WITHOUT_FARO);
    settings.put(key, value);
    return settings;
  }
}
