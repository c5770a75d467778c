package dev.faro.ui;

import dev.faro.report.Report;
import dev.faro.spi.Requests;
import java.util.List;
import java.util.stream.Stream;

/** Renders one shuffle as a table row in Faro's UI tab. */
final class ExchangeView {
  private record Phase(String name, String style, long millis) {}

  private ExchangeView() {}

  static Html of(Report.Exchange exchange, Links links) {
    Report.Traffic traffic = exchange.traffic();
    return Html.of(
        """
        <tr>
          <td class="faro-number">%s</td>
          <td class="faro-query">%s<div class="faro-note">%s</div>
            <details class="faro-note"><summary>Columns%s</summary>%s</details></td>
          <td>%s<div class="faro-note faro-line">%s</div></td>
          <td class="faro-number">%s</td>
          <td class="faro-number">%s<div class="faro-note">%s</div></td>
          <td>%s</td><td>%s</td><td>%s</td>
        </tr>
        """,
        exchange.shuffleId(),
        links.toQuery(exchange.query()),
        exchange.partitioning(),
        largestColumns(exchange),
        String.join(", ", exchange.columns()),
        backend(exchange),
        NumberFormats.count(exchange.maps(), "map"),
        NumberFormats.count(traffic.rows()),
        NumberFormats.bytes(traffic.bytes()),
        NumberFormats.saving(traffic.bytes(), exchange.bytesWithoutFaro()),
        SizePlot.of(exchange.partitionSizes(), exchange.partitions()),
        time(exchange.time()),
        retries(exchange.faults()));
  }

  static Html ofOpaque(Report.Exchange shuffle, Links links) {
    return Html.of(
        """
        <tr>
          <td class="faro-number">%s</td>
          <td class="faro-query">%s<div class="faro-note">%s</div></td>
          <td>%s<div class="faro-note faro-line">%s</div></td>
          <td class="faro-number">%s</td><td class="faro-number">%s</td><td>%s</td><td>%s</td>
        </tr>
        """,
        shuffle.shuffleId(),
        links.toQuery(shuffle.query()),
        shuffle.partitioning(),
        backend(shuffle),
        NumberFormats.count(shuffle.maps(), "map"),
        NumberFormats.count(shuffle.traffic().rows()),
        NumberFormats.bytes(shuffle.traffic().bytes()),
        SizePlot.of(shuffle.partitionSizes(), shuffle.partitions()),
        retries(shuffle.faults()));
  }

  static Html ofPipelined(Report.Exchange shuffle, Links links) {
    return Html.of(
        """
        <tr>
        <td class="faro-number">%s</td>
        <td class="faro-query">%s<div class="faro-note">%s%s</div></td>
        <td class="faro-number">%s</td><td class="faro-number">%s</td>
        <td class="faro-number">%s</td><td class="faro-number">%s</td>
        </tr>
        """,
        shuffle.shuffleId(),
        links.toQuery(shuffle.query()),
        shuffle.partitioning(),
        shuffle.sealed() ? ", sealed" : "",
        NumberFormats.count(shuffle.maps()),
        NumberFormats.count(shuffle.partitions()),
        NumberFormats.count(shuffle.traffic().rows()),
        NumberFormats.bytes(shuffle.traffic().bytes()));
  }

  private static String largestColumns(Report.Exchange exchange) {
    return exchange.largestColumns().stream()
        .map(
            column ->
                column.name()
                    + " "
                    + NumberFormats.percent(
                        (double) column.bytes(), (double) exchange.traffic().bytes()))
        .reduce((larger, smaller) -> larger + ", " + smaller)
        .map(list -> ": " + list)
        .orElse("");
  }

  private static Html backend(Report.Exchange shuffle) {
    Requests requests = shuffle.requests();
    return Html.of(
        "%s%s%s%s",
        shuffle.backend(),
        shuffle.sealed() ? ", sealed" : "",
        requests(requests.puts(), "PUT", requests.bytesPut()),
        requests(requests.gets(), "GET", requests.bytesGot()));
  }

  private static Html requests(long count, String verb, long bytes) {
    return count == 0
        ? Html.EMPTY
        : Html.of(
            "<div class=\"faro-note faro-line\">%s, %s</div>",
            NumberFormats.count(count, verb), NumberFormats.bytes(bytes));
  }

  private static Html time(Report.Times time) {
    List<Phase> phases =
        Stream.of(
                new Phase("encode", "encode", time.encodeMillis()),
                new Phase("write", "write", time.writeMillis()),
                new Phase("backpressure", "blocked", time.backpressureMillis()),
                new Phase("fetch wait", "fetch", time.fetchWaitMillis()),
                new Phase("decode", "decode", time.decodeMillis()))
            .filter(phase -> phase.millis > 0)
            .toList();
    if (phases.isEmpty()) {
      return Html.of("<span class=\"faro-note\">next to none</span>");
    }
    Stream<Html> bar =
        phases.stream()
            .map(
                phase ->
                    Html.of(
                        "<i class=\"faro-%s\" style=\"flex:%s\"></i>", phase.style, phase.millis));
    Stream<Html> legend =
        phases.stream()
            .map(
                phase ->
                    Html.of(
                        "<span class=\"faro-line\"><i class=\"faro-%s\"></i>%s %s</span> ",
                        phase.style, phase.name, NumberFormats.millis(phase.millis)));
    return Html.of(
        "<div class=\"faro-time\">%s</div><div class=\"faro-legend faro-note\">%s</div>",
        Html.join(bar), Html.join(legend));
  }

  private static Html retries(Report.Faults faults) {
    if (faults.equals(Report.Faults.NONE)) {
      return Html.of("<span class=\"faro-note\">none</span>");
    }
    return Html.of(
        "%s%s%s",
        fault(faults.failedMapTasks(), "failed map task"),
        fault(faults.fetchFailures(), "fetch failure"),
        fault(faults.stageReruns(), "rerun"));
  }

  private static Html fault(long count, String noun) {
    return count == 0
        ? Html.EMPTY
        : Html.of(
            "<div class=\"faro-warning faro-line\">%s</div>", NumberFormats.count(count, noun));
  }
}
