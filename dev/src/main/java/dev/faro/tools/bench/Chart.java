package dev.faro.tools.bench;

import dev.faro.tools.Spread;
import dev.faro.tools.race.Contender;
import dev.faro.tools.race.WorkloadResult;
import dev.faro.tools.race.WorkloadResult.Figures;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Draws a benchmark as SVG: a bar for each contender and workload, for time and for bytes. */
final class Chart {
  private static final int WIDTH = 920;
  private static final int NAMES_END = 250;
  private static final int PANEL = 330;
  private static final int LONGEST_BAR = 260;
  private static final int TOP = 64;
  private static final int ROW = 17;
  private static final int GAP = 12;

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  static String of(String title, List<WorkloadResult> workloads) {
    Chart chart = new Chart();
    chart.text(12, 22, "font-weight='bold'", title);
    chart.text(NAMES_END + 8, 48, "", "Seconds: median, with least and most");
    chart.text(NAMES_END + 8 + PANEL, 48, "", "Shuffle MB");
    int top = TOP;
    for (WorkloadResult workload : workloads) {
      chart.workload(workload, top);
      top += ROW * workload.contenders().size() + GAP;
    }
    return format(
        """
        <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' \
        font-size='12' fill='#222'>
        <rect width='100%%' height='100%%' fill='white'/>
        %s</svg>
        """,
        WIDTH, top, chart.svg);
  }

  private void workload(WorkloadResult workload, int top) {
    svg.append(format("<path d='M12 %dH%d' stroke='#ddd'/>\n", top - GAP / 2, WIDTH - 12));
    text(12, top + 12, "font-weight='bold'", workload.name());
    List<Figures> contenders = workload.contenders();
    for (int row = 0; row < contenders.size(); row++) {
      text(NAMES_END, top + row * ROW + 12, "text-anchor='end'", contenders.get(row).name());
    }
    panel(NAMES_END + 8, top, contenders, Figures::wallSeconds, 1);
    panel(NAMES_END + 8 + PANEL, top, contenders, Figures::shuffleBytes, 1e6);
  }

  /** Each workload has its own scale, since only its contenders are to be compared. */
  private void panel(
      int left, int top, List<Figures> contenders, Function<Figures, Spread> measure, double unit) {
    double most = contenders.stream().map(measure).mapToDouble(Spread::max).max().orElse(0);
    double scale = most == 0 ? 0 : LONGEST_BAR / most;
    for (int row = 0; row < contenders.size(); row++) {
      Spread spread = measure.apply(contenders.get(row));
      int y = top + row * ROW;
      String colour = Contender.isFaro(contenders.get(row).name()) ? "#e8801a" : "#9aa7b4";
      svg.append(
          format(
              "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>"
                  + "<path d='M%.1f %dH%.1f' stroke='#222'/>\n",
              left,
              y + 1,
              spread.median() * scale,
              ROW - 3,
              colour,
              left + spread.min() * scale,
              y + ROW / 2,
              left + spread.max() * scale));
      text(
          left + (int) (spread.max() * scale) + 6,
          y + 12,
          "",
          format("%.2f", spread.median() / unit));
    }
  }

  private void text(int x, int y, String attributes, String content) {
    String escaped = content.replace("&", "&amp;").replace("<", "&lt;");
    svg.append(format("<text x='%d' y='%d' %s>%s</text>\n", x, y, attributes, escaped));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
