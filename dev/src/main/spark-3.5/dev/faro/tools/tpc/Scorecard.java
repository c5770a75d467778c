package dev.faro.tools.tpc;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The verdicts of one backend, printed as they come and summed up at the end. */
final class Scorecard {
  private static final String ROW = "%-9s %-6s %7s %9s  %s%n";

  private record Line(Query query, Verdict verdict, int rows, int carried, int shuffles) {}

  private final String backend;
  private final List<Line> lines = new ArrayList<>();

  Scorecard(String backend) {
    this.backend = backend;
    System.out.printf("%n" + ROW, "backend", "query", "rows", "carried", "against stock Spark");
  }

  void add(Query query, Verdict verdict, Outcome faro) {
    int carried = faro.plan().carriedOn(backend);
    int shuffles = faro.plan().shuffles();
    int rows = faro.rows().size();
    lines.add(new Line(query, verdict, rows, carried, shuffles));
    System.out.printf(ROW, backend, query.name(), rows, carried + " of " + shuffles, verdict.text);
  }

  void addFailure(Query query) {
    lines.add(new Line(query, Verdict.FAILED, -1, 0, -1));
    System.out.printf(ROW, backend, query.name(), "-", "-", Verdict.FAILED.text);
  }

  boolean passes() {
    return lines.stream().allMatch(line -> line.verdict.passes);
  }

  String summary() {
    StringBuilder text =
        new StringBuilder(
            "%s: %d of %d queries equal stock Spark's; Faro carried %d exchanges.%n"
                .formatted(
                    backend,
                    lines.stream().filter(line -> line.verdict.passes).count(),
                    lines.size(),
                    lines.stream().mapToInt(Line::carried).sum()));
    for (Verdict verdict : Verdict.values()) {
      if (verdict != Verdict.EQUAL && lines.stream().anyMatch(line -> line.verdict == verdict)) {
        text.append(tally(verdict.text, line -> line.verdict == verdict));
      }
    }
    return text.append(tally("with an empty answer", line -> line.rows == 0))
        .append(tally("with no exchange in the final plan", line -> line.shuffles == 0))
        .toString();
  }

  private String tally(String what, Predicate<Line> applies) {
    List<String> names = lines.stream().filter(applies).map(line -> line.query.name()).toList();
    return "  %d %s%s%n".formatted(names.size(), what, names.isEmpty() ? "" : " " + names);
  }
}
