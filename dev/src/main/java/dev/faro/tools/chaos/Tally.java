package dev.faro.tools.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/** Adds up the rounds, and lays them out for a terminal. */
final class Tally {
  private record Played(Round round, Outcome outcome) {}

  private final List<Played> played = new ArrayList<>();

  void add(Round round, Outcome outcome) {
    played.add(new Played(round, outcome));
  }

  List<Integer> badRounds() {
    return played.stream()
        .filter(each -> !each.outcome.verdict().acceptable)
        .map(each -> each.round.number())
        .toList();
  }

  String table(List<String> backends) {
    List<Object> heading = new ArrayList<>(List.of("planned", "hit"));
    heading.addAll(backends);
    StringBuilder table = new StringBuilder(row("Faults", heading));
    for (FaultKind kind : FaultKind.values()) {
      table.append(row("  " + kind.label, counts(kind::equals, backends)));
    }
    table.append(row("  all", counts(kind -> true, backends)));
    List<Verdict> verdicts = played.stream().map(each -> each.outcome.verdict()).toList();
    table.append(row("Queries", List.of(verdicts.size())));
    for (Verdict verdict : Verdict.values()) {
      table.append(row("  " + verdict.label, List.of(Collections.frequency(verdicts, verdict))));
    }
    int twins = played.stream().mapToInt(each -> each.outcome.speculativeTasks()).sum();
    return table.append(row("Speculative tasks", List.of(twins))).toString();
  }

  private List<Long> counts(Predicate<FaultKind> wanted, List<String> backends) {
    List<Long> counts = new ArrayList<>();
    counts.add(
        played.stream()
            .flatMap(each -> each.round.faults().stream())
            .map(Fault::kind)
            .filter(wanted)
            .count());
    counts.add(hits(wanted, backend -> true));
    backends.forEach(backend -> counts.add(hits(wanted, backend::equals)));
    return counts;
  }

  private long hits(Predicate<FaultKind> wanted, Predicate<String> backend) {
    return played.stream()
        .filter(each -> backend.test(each.round.backend()))
        .flatMap(each -> each.outcome.effectiveFaults().stream())
        .filter(wanted)
        .count();
  }

  private static String row(String label, List<?> cells) {
    StringBuilder row = new StringBuilder("%-36s".formatted(label));
    cells.forEach(cell -> row.append(" %8s".formatted(cell)));
    return row.append(System.lineSeparator()).toString();
  }
}
