package dev.faro.ui;

import dev.faro.report.Report;
import java.util.stream.Stream;

/**
 * Renders the tuning advice in Faro's UI tab: the shuffles that fell back, with their remedies, and
 * the columns that take the most shuffle bytes.
 */
final class AdviceView {
  private AdviceView() {}

  static Html of(Report report, Links links) {
    return Html.of("%s%s", notCarried(report, links), columns(report));
  }

  private static Html notCarried(Report report, Links links) {
    if (report.notCarried().isEmpty()) {
      return Html.EMPTY;
    }
    return Html.of(
        """
        <h4>What stayed with Spark, or fell back</h4>
        <table class="table table-sm" id="faro-fallbacks">
        <thead><tr><th class="faro-number">Bytes</th><th class="faro-number">Shuffles</th><th>Reason</th><th>What to do</th><th>Latest</th></tr></thead>
        <tbody>%s</tbody>
        </table>
        """,
        Html.join(
            report.notCarried().stream()
                .map(fallback -> row(fallback, report.totals().shuffleBytes(), links))));
  }

  private static Html row(Report.Fallback fallback, long allBytes, Links links) {
    Stream<Html> examples =
        fallback.latest().stream()
            .map(
                example ->
                    Html.of(
                        "<div>%s<div class=\"faro-note\">%s</div></div>",
                        example.query() == null ? Html.EMPTY : links.toQuery(example.query()),
                        example.detail()));
    return Html.of(
        """
        <tr><td class="faro-number">%s<div class="faro-note">%s of all</div></td><td class="faro-number">%s</td>
        <td><strong>%s</strong></td><td>%s</td><td>%s</td></tr>
        """,
        NumberFormats.bytes(fallback.bytes()),
        NumberFormats.percent((double) fallback.bytes(), (double) allBytes),
        NumberFormats.count(fallback.count()),
        fallback.reason(),
        fallback.remedy(),
        Html.join(examples));
  }

  private static Html columns(Report report) {
    if (report.columns().isEmpty()) {
      return Html.EMPTY;
    }
    double most = (double) report.columns().get(0).bytes();
    Stream<Html> bars =
        report.columns().stream()
            .map(
                column ->
                    Html.of(
                        "<span>%s</span><div><i class=\"faro-frames\" style=\"width:%s\"></i></div><span>%s</span>\n",
                        column.name(),
                        NumberFormats.percent((double) column.bytes(), most),
                        NumberFormats.bytes(column.bytes())));
    return Html.of(
        """
        <h4>Columns that cost the most <span class="faro-choices">estimated; drop or narrow them before the exchange</span></h4>
        <div class="faro-compare" id="faro-columns">%s</div>
        """,
        Html.join(bars));
  }
}
