package dev.faro.tools.chaos;

import java.util.List;

/** How a query ended. */
enum Verdict {
  RIGHT("right", true),
  DIVERTED("right, on local files: over quota", true),
  CANCELLED("failed cleanly: cancelled", true),
  OVERWHELMED("failed cleanly: several faults", true),
  UNRECOVERED("failed, but should have recovered", false),
  RECOMPUTED("recomputed output that was sound", false),
  LEFT_BEHIND("left something behind", false),
  OFF_BACKEND("not on the intended backend", false),
  WRONG("wrong", false),
  HUNG("hung", false);

  final String label;
  final boolean acceptable;

  Verdict(String label, boolean acceptable) {
    this.label = label;
    this.acceptable = acceptable;
  }

  /** Spark's retries are finite, so only several faults together excuse an error. */
  static Verdict ofFailure(List<FaultKind> effectiveFaults, boolean namesCause) {
    if (effectiveFaults.contains(FaultKind.CANCEL_JOB)) {
      return CANCELLED;
    }
    return effectiveFaults.size() > 1 && namesCause ? OVERWHELMED : UNRECOVERED;
  }
}
