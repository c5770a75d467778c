package dev.faro.tools.tpc;

import dev.faro.testing.RowDigest;
import dev.faro.tools.race.AnswerCheck;
import dev.faro.tools.race.Ranking;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** How Faro's run of a query compares with stock Spark's. */
enum Verdict {
  EQUAL(true, "equal"),
  ROUNDED(
      true,
      "equal, with floating-point values within a relative %.0e"
          .formatted(AnswerCheck.RELATIVE_TOLERANCE)),
  TIED(true, "equal up to ORDER BY ties, checked against stock Spark's answer without the LIMIT"),
  DIFFERENT(false, "DIFFERENT"),
  NOT_CARRIED(false, "NOT CARRIED: an exchange was Spark's, or on another backend"),
  FAILED(false, "FAILED");

  final boolean passes;
  final String text;

  Verdict(boolean passes, String text) {
    this.passes = passes;
    this.text = text;
  }

  static Verdict of(Outcome stock, Outcome faro, String backend, Supplier<Ranking> ranking) {
    Verdict verdict = ofRows(stock.rows(), faro.rows(), ranking);
    boolean carried = faro.plan().carriedOn(backend) == faro.plan().shuffles();
    return verdict.passes && !carried ? NOT_CARRIED : verdict;
  }

  private static Verdict ofRows(
      List<RowDigest> expected, List<RowDigest> actual, Supplier<Ranking> ranking) {
    if (expected.equals(actual)) {
      return EQUAL;
    }
    if (expected.size() != actual.size()) {
      return DIFFERENT;
    }
    if (IntStream.range(0, actual.size())
        .allMatch(i -> AnswerCheck.isClose(expected.get(i), actual.get(i)))) {
      return ROUNDED;
    }
    return ranking.get().allows(actual) ? TIED : DIFFERENT;
  }
}
