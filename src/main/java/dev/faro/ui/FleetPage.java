package dev.faro.ui;

import dev.faro.report.ByteComparison;
import dev.faro.report.Fleet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Renders the report over many applications' event logs as one self-contained HTML page without
 * scripts.
 */
public final class FleetPage {
  private FleetPage() {}

  public static String of(Fleet fleet) {
    return Html.of(
            """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta name="color-scheme" content="light dark">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>Faro report</title>%s</head>
            <body class="faro-page"><div id="faro"><h2>Faro report</h2>%s%s%s%s</div></body></html>
            """,
            Style.SHEET,
            Html.join(FleetSection.summary(fleet).stream().map(line -> Html.of("<p>%s</p>", line))),
            headline(fleet.totals()),
            chart(fleet.days()),
            Html.join(FleetSection.of(fleet).stream().map(FleetPage::table)))
        .markup();
  }

  private static Html headline(Fleet.Totals totals) {
    return totals.applications() == 0
        ? Html.EMPTY
        : Html.of(
            "<div class=\"faro-cards\">%s</div>",
            SavingsCard.of(totals.shuffleBytes(), totals.shuffleBytesWithoutFaro(), 0));
  }

  private static Html chart(Map<String, ByteComparison> days) {
    if (days.isEmpty()) {
      return Html.EMPTY;
    }
    double most =
        days.values().stream()
            .mapToDouble(
                day -> (double) Math.max(day.shuffleBytes(), day.shuffleBytesWithoutFaro()))
            .max()
            .orElseThrow();
    Stream<Html> bars =
        days.entrySet().stream()
            .map(
                day ->
                    Html.of(
                        """
                <span>%s</span><div><i class="faro-frames" style="width:%s"></i><i class="faro-rows" style="width:%s"></i></div><span>%s</span>
                """,
                        day.getKey(),
                        NumberFormats.percent((double) day.getValue().shuffleBytes(), most),
                        NumberFormats.percent(
                            (double) day.getValue().shuffleBytesWithoutFaro(), most),
                        NumberFormats.saving(
                            day.getValue().shuffleBytes(),
                            day.getValue().shuffleBytesWithoutFaro())));
    return Html.of(
        """
        <h4>Shuffle bytes each day</h4>
        <div class="faro-note"><span class="faro-legend"><i class="faro-frames"></i>With Faro <i class="faro-rows"></i>With Spark's sort shuffle (estimate)</span></div>
        <div class="faro-compare" id="faro-days" role="img" aria-label="Shuffle bytes each day">%s</div>
        """,
        Html.join(bars));
  }

  private static Html table(FleetSection section) {
    return Html.of(
        "<h4>%s</h4><table><thead>%s</thead><tbody>%s</tbody></table>\n",
        section.title(),
        row(section, "th", section.header()),
        Html.join(section.rows().stream().map(cells -> row(section, "td", cells))));
  }

  /** Renders a row. Its label, which is the last cell in a terminal, comes first on a page. */
  private static Html row(FleetSection section, String tag, List<String> cells) {
    Stream<Html> figures =
        cells.stream()
            .limit(section.numbers())
            .map(cell -> Html.of("<%s class=\"faro-number\">%s</%1$s>", tag, cell));
    return Html.of(
        "<tr><%s class=\"faro-text\">%s</%1$s>%s</tr>\n",
        tag, cells.get(section.numbers()), Html.join(figures));
  }
}
