package dev.faro.ui;

import dev.faro.report.Report;
import java.util.stream.Stream;

/**
 * Renders the page of Faro's UI tab: the bytes saved, then the fallbacks, then each shuffle. The
 * page needs no script.
 */
final class ReportView {
  private static final int MAX_ROWS = 100;

  private ReportView() {}

  static Html of(Report report, Links links, TableOrder order) {
    return Html.of(
        "%s<div id=\"faro\">%s%s%s%s%s%s%s</div>",
        Style.SHEET,
        unread(report.unreadEvents()),
        headline(report.totals()),
        Html.of(
            "<p class=\"faro-note\" id=\"faro-build\">Build: %s</p>",
            BuildText.full(report.build())),
        AdviceView.of(report, links),
        exchanges(report, links, order),
        opaqueShuffles(report, links, order),
        pipelinedShuffles(report, links, order));
  }

  private static Html unread(long events) {
    return events == 0
        ? Html.EMPTY
        : Html.of(
            """
            <p class="alert alert-warning">This page leaves out %s that a later Faro wrote.
            Give the History Server that Faro's jar.</p>
            """,
            NumberFormats.count(events, "event"));
  }

  private static Html headline(Report.Totals totals) {
    Report.Traffic traffic = totals.traffic();

    Report.Faults faults = totals.faults();
    return Html.of(
        """
        <div class="faro-cards">
          %s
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
        SavingsCard.of(
            totals.shuffleBytes(), totals.shuffleBytesWithoutFaro(), totals.unestimatedBytes()),
        NumberFormats.count(totals.carried()),
        NumberFormats.count(totals.carried() + totals.leftToSpark()),
        NumberFormats.count(traffic.rows(), "row"),
        NumberFormats.count(traffic.frames(), "frame"),
        NumberFormats.count(faults.stageReruns(), "rerun"),
        NumberFormats.count(faults.fetchFailures(), "fetch failure"),
        NumberFormats.count(faults.failedMapTasks(), "failed map task"));
  }

  private static Html exchanges(Report report, Links links, TableOrder order) {
    if (report.exchanges().isEmpty()) {
      return Html.of(
          "<p>Faro has carried no exchange. SQL joins, aggregates, sorts and repartitions appear here as they run.</p>");
    }
    Stream<Html> orders =
        Stream.of(TableOrder.values())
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
        NumberFormats.count(Math.min(MAX_ROWS, report.exchanges().size())),
        NumberFormats.count(report.totals().carried()),
        Html.join(orders),
        links.toJson(),
        Html.join(
            order
                .sort(report.exchanges())
                .limit(MAX_ROWS)
                .map(row -> ExchangeView.of(row, links))));
  }

  private static Html opaqueShuffles(Report report, Links links, TableOrder order) {
    Report.Group total = report.totals().opaque();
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
        NumberFormats.count(Math.min(MAX_ROWS, report.opaqueShuffles().size())),
        NumberFormats.count(total.shuffles()),
        NumberFormats.bytes(total.traffic().bytes()),
        Html.join(
            order
                .sort(report.opaqueShuffles())
                .limit(MAX_ROWS)
                .map(row -> ExchangeView.ofOpaque(row, links))));
  }

  private static Html pipelinedShuffles(Report report, Links links, TableOrder order) {
    Report.Group total = report.totals().pipelined();
    if (total.shuffles() == 0) {
      return Html.EMPTY;
    }
    return Html.of(
        """
        <h4>Pipelined shuffles <span class="faro-choices">%s of %s, which moved %s and stored nothing</span></h4>
        <table class="table table-sm" id="faro-pipelined">
        <thead><tr>
        <th class="faro-number">Shuffle</th><th>Made by</th><th class="faro-number">Producers</th>
        <th class="faro-number">Consumers</th><th class="faro-number">Records</th><th class="faro-number">Bytes</th>
        </tr></thead>
        <tbody>%s</tbody>
        </table>
        """,
        NumberFormats.count(Math.min(MAX_ROWS, report.pipelinedShuffles().size())),
        NumberFormats.count(total.shuffles()),
        NumberFormats.bytes(total.traffic().bytes()),
        Html.join(
            order
                .sort(report.pipelinedShuffles())
                .limit(MAX_ROWS)
                .map(row -> ExchangeView.ofPipelined(row, links))));
  }
}
