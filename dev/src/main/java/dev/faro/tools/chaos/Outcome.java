package dev.faro.tools.chaos;

import java.util.List;
import java.util.TreeSet;

/** What came of a round. */
record Outcome(
    Verdict verdict, String detail, List<FaultKind> effectiveFaults, int speculativeTasks) {
  /** As it was, unless something was left behind. */
  Outcome leaving(List<String> leftovers) {
    return leftovers.isEmpty() || !verdict.acceptable
        ? this
        : new Outcome(
            Verdict.LEFT_BEHIND,
            String.join(", ", new TreeSet<>(leftovers)),
            effectiveFaults,
            speculativeTasks);
  }

  @Override
  public String toString() {
    return "%s, after %s%s"
        .formatted(
            verdict.label,
            effectiveFaults.stream().map(kind -> kind.label).toList(),
            detail.isEmpty() ? "" : ": " + detail);
  }
}
