package dev.faro.tools.suites;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The before-and-after report, as Markdown. */
record SuiteReport(List<Comparison> suites, KnownFailures known) {
  private static final int MAX_MESSAGE_LENGTH = 160;
  private static final String COUNTS_HEADER =
      """
      *Carried* counts the shuffles that ran through Faro's writer, opaque in core's suites, and *sorted* the
      shuffles that ran through Spark's, those of RDDs included. *Declined* counts the exchanges
      that Faro left to Spark at planning. All three, and *skipped*, are from the Faro side. A dash
      marks a side that did not run; a failure is new unless stock Spark was seen to fail it too.

      | Suite | Stock passed | Stock failed | Faro passed | Faro failed | Newly failing | Skipped | Carried | Declined | Sorted |
      |---|--:|--:|--:|--:|--:|--:|--:|--:|--:|""";
  private static final String REWRITES_HEADER =
      """

      ## Queries in which each rewrite acted

      A query is a SQL execution that ran a stage. A rewrite acted if its node's metric counted a row, or
      if it merged map tasks. A node that was planned and did nothing does not count.
      """;

  String markdown(String faroBuild, List<String> problems) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "# Spark %s's own suites, without and with Faro\n".formatted(ResultStore.SPARK_VERSION));
    lines.add("Faro build `%s`, `local` backend. %s\n".formatted(faroBuild, summary()));
    lines.add(COUNTS_HEADER);
    suites.forEach(suite -> lines.add(counts(suite.suite().name(), List.of(suite))));
    lines.add(counts("**Total**", suites));
    lines.add(REWRITES_HEADER);
    lines.add(row("Suite", "Queries", rewrite -> rewrite.nodeName));
    lines.add(row("---", "--:", rewrite -> "--:"));
    suites.forEach(suite -> lines.add(rewrites(suite.suite().name(), List.of(suite))));
    lines.add(rewrites("**Total**", suites));
    section(lines, "Problems", problems.stream());
    section(
        lines,
        "Newly failing (reasons are model-labelled)",
        suites.stream().flatMap(this::newFailures));
    section(lines, "Failing on stock Spark too", suites.stream().flatMap(SuiteReport::oldFailures));
    section(
        lines,
        "Declined exchanges",
        totals(result -> result.shuffles().declined(), "%d because %s"));
    section(lines, "Abandoned optimizations", totals(SuiteResult::abandoned, "%d times, %s"));
    return String.join("\n", lines) + "\n";
  }

  String summary() {
    List<Comparison.NewFailure> failures = newFailuresOf(suites);
    return "With Faro %s tests passed and %s failed; %d newly fail, %d of them unlisted. Faro carried %s shuffles and declined %s exchanges. Of %s queries, %s."
        .formatted(
            sum(suites, Comparison::faro, result -> result.passed().size()),
            sum(suites, Comparison::faro, result -> result.failed().size()),
            failures.size(),
            failures.stream().filter(failure -> failure.reason().isEmpty()).count(),
            sum(suites, Comparison::faro, result -> result.shuffles().carried()),
            sum(suites, Comparison::faro, result -> result.shuffles().declinedTotal()),
            queries(suites),
            Stream.of(Rewrite.values())
                .map(rewrite -> rewrite.nodeName + " acted in " + queriesWith(rewrite, suites))
                .collect(Collectors.joining(", ")));
  }

  private static String rewrites(String name, List<Comparison> rows) {
    return row(name, queries(rows), rewrite -> queriesWith(rewrite, rows));
  }

  private static String row(String first, String second, Function<Rewrite, String> cell) {
    return Stream.of(Rewrite.values())
        .map(cell)
        .collect(Collectors.joining(" | ", "| " + first + " | " + second + " | ", " |"));
  }

  private static String queries(List<Comparison> rows) {
    return sum(rows, Comparison::faro, result -> result.queries().total());
  }

  private static String queriesWith(Rewrite rewrite, List<Comparison> rows) {
    return sum(rows, Comparison::faro, result -> result.queries().with(rewrite));
  }

  private String counts(String name, List<Comparison> rows) {
    return String.join(
            " | ",
            "| " + name,
            sum(rows, Comparison::stock, result -> result.passed().size()),
            sum(rows, Comparison::stock, result -> result.failed().size()),
            sum(rows, Comparison::faro, result -> result.passed().size()),
            sum(rows, Comparison::faro, result -> result.failed().size()),
            Integer.toString(newFailuresOf(rows).size()),
            sum(rows, Comparison::faro, SuiteResult::skipped),
            sum(rows, Comparison::faro, result -> result.shuffles().carried()),
            sum(rows, Comparison::faro, result -> result.shuffles().declinedTotal()),
            sum(rows, Comparison::faro, result -> result.shuffles().sorted()))
        + " |";
  }

  private List<Comparison.NewFailure> newFailuresOf(List<Comparison> rows) {
    return rows.stream().flatMap(row -> row.newFailures(known).stream()).toList();
  }

  private Stream<String> newFailures(Comparison row) {
    return row.newFailures(known).stream()
        .map(
            failure ->
                item(
                    row,
                    failure.test(),
                    failure.reason().orElse("**not listed:** " + shorten(failure.message()))));
  }

  private static Stream<String> oldFailures(Comparison row) {
    return row.faro().stream()
        .flatMap(result -> result.failed().entrySet().stream())
        .filter(failure -> row.failsOnStock(failure.getKey()))
        .map(failure -> item(row, failure.getKey(), shorten(failure.getValue())));
  }

  private Stream<String> totals(Function<SuiteResult, Map<String, Integer>> counts, String format) {
    Map<String, Integer> totals = new TreeMap<>();
    suites.stream()
        .flatMap(row -> row.faro().stream())
        .flatMap(result -> counts.apply(result).entrySet().stream())
        .forEach(entry -> totals.merge(entry.getKey(), entry.getValue(), Integer::sum));
    return totals.entrySet().stream()
        .map(entry -> format.formatted(entry.getValue(), entry.getKey()));
  }

  private static String sum(
      List<Comparison> rows,
      Function<Comparison, Optional<SuiteResult>> side,
      ToIntFunction<SuiteResult> figure) {
    List<SuiteResult> results = rows.stream().map(side).flatMap(Optional::stream).toList();
    return results.isEmpty() ? "-" : "%,d".formatted(results.stream().mapToInt(figure).sum());
  }

  private static void section(List<String> lines, String title, Stream<String> items) {
    List<String> bullets = items.map(item -> "- " + item).toList();
    lines.add("\n## " + title + "\n");
    lines.addAll(bullets.isEmpty() ? List.of("None.") : bullets);
  }

  private static String item(Comparison row, String test, String remark) {
    return "%s, `%s`: %s".formatted(row.suite().name(), test, remark);
  }

  private static String shorten(String message) {
    return message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH));
  }
}
