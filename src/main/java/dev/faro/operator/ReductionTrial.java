package dev.faro.operator;

import java.util.function.BooleanSupplier;

/**
 * Decides in a map task whether an operator before the exchange drops enough rows to be worth its
 * time, from the number of distinct keys per row. It keeps counting while rows bypass the operator,
 * because keys may repeat only after many rows.
 */
public final class ReductionTrial {
  /** Rows start to bypass the operator when it would keep more than this share of them. */
  private static final double BYPASS_ABOVE = 0.9;

  /** All later rows go through the operator once it would keep less than this share. */
  private static final double REDUCE_BELOW = 0.5;

  private final DistinctCount groups = new DistinctCount();
  private final int trialRows;
  private final int rowsPerGroup;
  private final BooleanSupplier mayBypass;
  private long rows;
  private int rowsUntilDecision;
  private boolean undecided = true;
  private boolean reducing = true;

  /**
   * @param trialRows the number of rows between two decisions
   * @param rowsPerGroup how many rows of each group the operator keeps
   */
  public ReductionTrial(int trialRows, int rowsPerGroup, BooleanSupplier mayBypass) {
    this.trialRows = trialRows;
    this.rowsPerGroup = rowsPerGroup;
    this.mayBypass = mayBypass;
    this.rowsUntilDecision = trialRows;
  }

  /** Once this is false, all later rows go through the operator, and need not be counted. */
  public boolean isUndecided() {
    return undecided;
  }

  /** Whether the next rows should go through the operator. */
  public boolean isReducing() {
    return reducing;
  }

  /** Counts a row, by the hash of its keys. */
  public void add(int hash) {
    groups.add(hash);
    if (--rowsUntilDecision == 0) {
      rows += trialRows;
      rowsUntilDecision = trialRows;
      double kept = groups.estimate() * rowsPerGroup / rows;
      undecided = kept >= REDUCE_BELOW && mayBypass.getAsBoolean();
      reducing = !undecided || (reducing && kept <= BYPASS_ABOVE);
    }
  }
}
