package dev.faro.tools.race;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.tools.Tool;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Runs one query under every contender, one at a time: answer check, warm-up, then timed runs. */
public record Race(Tool tool, List<ContenderProcess> processes, int warmups, int runs) {

  /** {@code inspector} sees the plan of every warm-up and timed run, and may throw. */
  public WorkloadResult run(SqlCase query, BiConsumer<ContenderProcess, FinalPlan> inspector) {
    boolean mayTie = query.tags().contains(Ranking.TAG);
    List<AnswerCheck.Side> answers = new ArrayList<>();
    Map<Contender, List<Measurement>> measured = new LinkedHashMap<>();
    for (ContenderProcess process : processes) {
      process.prepare(query);
      tool.progress(query.name() + ": answer of " + process.contender().name());
      answers.add(mayTie ? process.collectedAnswer() : process.answer());
      measured.put(process.contender(), new ArrayList<>());
    }
    String verdict = compare(answers, mayTie);

    Set<String> carried = new LinkedHashSet<>();
    for (int round = 0; round < warmups + runs; round++) {
      boolean counts = round >= warmups;
      String label = counts ? "run %d of %d".formatted(round - warmups + 1, runs) : "warm-up";
      for (ContenderProcess process : processes) {
        Protocol.Timed timed = process.time();
        inspector.accept(process, timed.plan());
        if (process.contender().isFaro()) {
          carried.add(timed.plan().summary() + ".");
        }
        tool.progress(
            "%s: %s, %s, %.2f s"
                .formatted(
                    query.name(),
                    label,
                    process.contender().name(),
                    timed.measurement().wallSeconds()));
        if (counts) {
          measured.get(process.contender()).add(timed.measurement());
        }
      }
    }
    return WorkloadResult.of(
        query.name(), answers.get(0).answer().rows(), verdict, String.join(" ", carried), measured);
  }

  private String compare(List<AnswerCheck.Side> answers, boolean mayTie) {
    AnswerCheck.Side first = answers.get(0);
    Supplier<Ranking> ranking = () -> processes.get(0).ranking((int) first.answer().rows());
    List<String> verdicts =
        answers.stream()
            .skip(1)
            .map(
                other ->
                    mayTie
                        ? AnswerCheck.requireSameUpToTies(first, other, ranking)
                        : AnswerCheck.requireSame(first, other))
            .distinct()
            .toList();
    return verdicts.isEmpty()
        ? "The answer was not checked: that takes two contenders."
        : String.join(" ", verdicts);
  }
}
