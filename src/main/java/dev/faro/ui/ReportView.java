package dev.faro.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.report.Report;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The page: what Faro saved, then what it did not carry, then each exchange. It needs no script.
 */
final class ReportView {
  private static final int MAX_ROWS = 100;
  private static final Html STYLE = style();

  private ReportView() {}

  static Html of(Report report, Links links, Order order) {
    return Html.of(
        "%s<div id=\"faro\">%s%s%s%s%s</div>",
        STYLE,
        unread(report.unreadEvents()),
        headline(report.totals()),
        fallbacks(report.fallbacks(), links),
        exchanges(report, links, order),
        opaqueShuffles(report, links, order));
  }

  private static Html unread(long events) {
    return events == 0
        ? Html.EMPTY
        : Html.of(
            """
            <p class="alert alert-warning">This page leaves out %s that a later Faro wrote.
            Give the History Server that Faro's jar.</p>
            """,
            Figures.count(events, "event"));
  }

  private static Html headline(Report.Totals totals) {
    Report.Traffic traffic = totals.traffic();
    long longer = Math.max(traffic.bytes(), traffic.bytesAsRows());
    Report.Faults faults = totals.faults();
    return Html.of(
        """
        <div class="faro-cards">
          <div class="faro-card faro-wide" id="faro-bytes">
            <div class="faro-figure">%s moved <span class="faro-saving">%s</span></div>
            <div class="faro-compare">
              <span>As Faro's frames</span><div><i class="faro-frames" style="width:%s"></i></div><span>%s</span>
              <span>As uncompressed rows</span><div><i class="faro-rows" style="width:%s"></i></div><span>%s</span>
            </div>
          </div>
          <div class="faro-card" id="faro-carried">
            <div class="faro-figure">%s of %s</div>
            <div>exchanges carried as columns</div>
            <div class="faro-note">%s in %s</div>
          </div>
          <div class="faro-card" id="faro-faults">
            <div class="faro-figure">%s</div>
            <div>of map stages</div>
            <div class="faro-note">%s, %s</div>
          </div>
        </div>
        """,
        Figures.bytes(traffic.bytes()),
        Figures.saving(traffic),
        Figures.percent((double) traffic.bytes(), (double) longer),
        Figures.bytes(traffic.bytes()),
        Figures.percent((double) traffic.bytesAsRows(), (double) longer),
        Figures.bytes(traffic.bytesAsRows()),
        Figures.count(totals.carried()),
        Figures.count(totals.carried() + totals.leftToSpark()),
        Figures.count(traffic.rows(), "row"),
        Figures.count(traffic.frames(), "frame"),
        Figures.count(faults.stageReruns(), "rerun"),
        Figures.count(faults.fetchFailures(), "fetch failure"),
        Figures.count(faults.failedMapTasks(), "failed map task"));
  }

  private static Html fallbacks(List<Report.Fallback> fallbacks, Links links) {
    if (fallbacks.isEmpty()) {
      return Html.EMPTY;
    }
    return Html.of(
        """
        <h4>Fallbacks</h4>
        <table class="table table-sm" id="faro-fallbacks">
          <thead><tr><th class="faro-number">Exchanges</th><th>Reason</th><th>What to do</th><th>Latest</th></tr></thead>
          <tbody>%s</tbody>
        </table>
        """,
        Html.join(fallbacks.stream().map(fallback -> fallback(fallback, links))));
  }

  private static Html fallback(Report.Fallback fallback, Links links) {
    Stream<Html> examples =
        fallback.latest().stream()
            .map(
                example ->
                    Html.of(
                        "<div>%s<div class=\"faro-note\">%s</div></div>",
                        links.toQuery(example.query()), example.detail()));
    return Html.of(
        "<tr><td class=\"faro-number\">%s</td><td><strong>%s</strong></td><td>%s</td><td>%s</td></tr>",
        Figures.count(fallback.count()), fallback.reason(), fallback.remedy(), Html.join(examples));
  }

  private static Html exchanges(Report report, Links links, Order order) {
    if (report.exchanges().isEmpty()) {
      return Html.of(
          "<p>Faro has carried no exchange. SQL joins, aggregates, sorts and repartitions appear here as they run.</p>");
    }
    Stream<Html> orders =
        Stream.of(Order.values())
            .map(
                other ->
                    other == order
                        ? Html.of("<strong>%s</strong> · ", other.label())
                        : Html.of("%s · ", links.toOrder(other)));
    return Html.of(
        """
        <h4>Exchanges <span class="faro-choices">%s of %s: %s%s</span></h4>
        <table class="table table-sm" id="faro-exchanges">
          <thead><tr>
            <th class="faro-number">Shuffle</th><th>Query</th><th>Backend</th>
            <th class="faro-number">Rows</th><th class="faro-number">Bytes</th>
            <th>Partition sizes</th><th>Task time</th><th>Retries</th>
          </tr></thead>
          <tbody>%s</tbody>
        </table>
        """,
        Figures.count(Math.min(MAX_ROWS, report.exchanges().size())),
        Figures.count(report.totals().carried()),
        Html.join(orders),
        links.toJson(),
        Html.join(
            order
                .sort(report.exchanges())
                .limit(MAX_ROWS)
                .map(row -> ExchangeView.of(row, links))));
  }

  private static Html opaqueShuffles(Report report, Links links, Order order) {
    Report.Opaque total = report.totals().opaque();
    if (total.shuffles() == 0) {
      return Html.EMPTY;
    }
    return Html.of(
        """
        <h4>Opaque shuffles <span class="faro-choices">%s of %s, which moved %s</span></h4>
        <table class="table table-sm" id="faro-opaque">
          <thead><tr>
            <th class="faro-number">Shuffle</th><th>Made by</th><th>Backend</th>
            <th class="faro-number">Records</th><th class="faro-number">Bytes</th>
            <th>Partition sizes</th><th>Retries</th>
          </tr></thead>
          <tbody>%s</tbody>
        </table>
        """,
        Figures.count(Math.min(MAX_ROWS, report.opaqueShuffles().size())),
        Figures.count(total.shuffles()),
        Figures.bytes(total.traffic().bytes()),
        Html.join(
            order
                .sort(report.opaqueShuffles())
                .limit(MAX_ROWS)
                .map(row -> ExchangeView.ofOpaque(row, links))));
  }

  private static Html style() {
    try (InputStream css =
        Objects.requireNonNull(ReportView.class.getResourceAsStream("tab.css"))) {
      return Html.of("<style>%s</style>", new String(css.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
