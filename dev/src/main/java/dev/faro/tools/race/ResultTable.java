package dev.faro.tools.race;

/** Lays out one workload's figures for a terminal. */
public final class ResultTable {
  private static final String ROW = "  %-32s %22s %22s %12s %10s%s%n";

  private ResultTable() {}

  public static String format(WorkloadResult result) {
    StringBuilder table = new StringBuilder();
    table.append(ROW.formatted("median (min-max)", "wall s", "CPU s", "shuffle MB", "task MB", ""));
    for (WorkloadResult.Figures figures : result.contenders()) {
      table.append(
          ROW.formatted(
              figures.name(),
              figures.wallSeconds().format(),
              figures.cpuSeconds().format(),
              "%.2f".formatted(figures.shuffleBytes().median() / 1e6),
              "%.0f".formatted(figures.peakTaskBytes() / 1e6),
              ""));
    }
    for (WorkloadResult.Ratio ratio : result.ratios()) {
      table.append(
          ROW.formatted(
              ratio.peer() + " / " + ratio.faro(),
              times(ratio.wall()),
              times(ratio.cpu()),
              times(ratio.shuffleBytes()),
              "",
              ratio.caveat().isEmpty() ? "" : "  (" + ratio.caveat() + ")"));
    }
    return table.toString();
  }

  private static String times(Double ratio) {
    return ratio == null ? "-" : "%.2fx".formatted(ratio);
  }
}
