package dev.faro.tools.race;

import static dev.faro.tools.ToolException.failed;

import dev.faro.testing.Answer;
import dev.faro.testing.RowDigest;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Decides whether two contenders gave the same answer. */
public final class AnswerCheck {
  static final int MAX_COLLECTED_ROWS = 100_000;
  public static final double RELATIVE_TOLERANCE = 1e-9;

  /** One contender's answer, and a way to get its rows, which may run the query again. */
  record Side(String name, Answer answer, Supplier<List<RowDigest>> rows) {
    static Side of(String name, List<RowDigest> rows) {
      Answer answer = Answer.EMPTY;
      for (RowDigest row : rows) {
        answer = answer.plusRow(row);
      }
      return new Side(name, answer, () -> rows);
    }
  }

  private AnswerCheck() {}

  /** Returns a sentence that says how closely the answers agree, or throws if they may not. */
  static String requireSame(Side expected, Side actual) {
    Answer left = expected.answer();
    Answer right = actual.answer();
    if (left.equals(right)) {
      return "The answers are equal: %,d rows, checksum %016x."
          .formatted(left.rows(), left.checksum());
    }
    String answers = "the answers of " + expected.name() + " and " + actual.name();
    if (left.rows() != right.rows()
        || left.checksumWithoutFloats() != right.checksumWithoutFloats()) {
      throw failed(
          ("%s differ (%,d rows, checksum %016x against %,d rows, checksum %016x); unless the query"
                  + " depends on chance or row order (LIMIT, first, collect_list), report a bug")
              .formatted(answers, left.rows(), left.checksum(), right.rows(), right.checksum()));
    }
    if (left.rows() > MAX_COLLECTED_ROWS) {
      throw failed(
          ("%s differ in floating-point values only, and %,d rows are too many to compare with a"
                  + " tolerance; sum decimals instead, or return at most %,d rows")
              .formatted(answers, left.rows(), MAX_COLLECTED_ROWS));
    }
    if (!matchWithinTolerance(expected.rows().get(), actual.rows().get())) {
      throw failed(
          ("%s have floating-point values more than a relative %.0e apart; sum decimals instead to"
                  + " rule out rounding, and report a bug if they still differ")
              .formatted(answers, RELATIVE_TOLERANCE));
    }
    return ("The answers agree, though not bit for bit: %,d rows, floating-point values within a"
            + " relative %.0e (sums depend on their order), all else equal.")
        .formatted(left.rows(), RELATIVE_TOLERANCE);
  }

  /** Like {@link #requireSame}, but a LIMIT may keep any of the rows whose sort keys tie. */
  static String requireSameUpToTies(Side expected, Side actual, Supplier<Ranking> ranking) {
    Answer left = expected.answer();
    Answer right = actual.answer();
    if (left.rows() == right.rows()
        && !matchWithinTolerance(expected.rows().get(), actual.rows().get())
        && ranking.get().allows(actual.rows().get())) {
      return ("The answers agree up to ORDER BY ties: %,d rows, checked against the answer of %s"
              + " without the LIMIT.")
          .formatted(left.rows(), expected.name());
    }
    return requireSame(expected, actual);
  }

  /** Whether two rows differ by no more than the rounding of floating-point values. */
  public static boolean isClose(RowDigest expected, RowDigest actual) {
    return expected.exactHash() == actual.exactHash()
        && matchWithinTolerance(List.of(expected), List.of(actual));
  }

  private static boolean matchWithinTolerance(List<RowDigest> expected, List<RowDigest> actual) {
    Map<Long, Deque<RowDigest>> unmatched = new HashMap<>();
    for (RowDigest row : sorted(expected)) {
      unmatched.computeIfAbsent(row.exactHash(), unused -> new ArrayDeque<>()).add(row);
    }
    for (RowDigest row : sorted(actual)) {
      if (!removeMatch(unmatched.getOrDefault(row.exactHash(), new ArrayDeque<>()), row)) {
        return false;
      }
    }
    return expected.size() == actual.size();
  }

  // Sorting puts a row's match near the front, but rounding may keep it from being first.
  private static List<RowDigest> sorted(List<RowDigest> rows) {
    Comparator<RowDigest> byFirstFloat =
        Comparator.comparingDouble(row -> row.floats().isEmpty() ? 0 : row.floats().get(0));
    return rows.stream().sorted(byFirstFloat).toList();
  }

  private static boolean removeMatch(Deque<RowDigest> candidates, RowDigest row) {
    for (Iterator<RowDigest> each = candidates.iterator(); each.hasNext(); ) {
      List<Double> floats = each.next().floats();
      if (IntStream.range(0, floats.size())
          .allMatch(i -> isClose(floats.get(i), row.floats().get(i)))) {
        each.remove();
        return true;
      }
    }
    return false;
  }

  private static boolean isClose(double a, double b) {
    if (!Double.isFinite(a) || !Double.isFinite(b)) {
      return Double.compare(a, b) == 0;
    }
    return Math.abs(a - b) <= RELATIVE_TOLERANCE * Math.max(Math.abs(a), Math.abs(b));
  }
}
