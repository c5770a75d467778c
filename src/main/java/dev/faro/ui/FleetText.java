package dev.faro.ui;

import dev.faro.report.Fleet;
import dev.faro.util.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Renders the report over many applications' event logs as plain text for a terminal. */
public final class FleetText {
  private static final int MAX_ROWS = 50;

  private FleetText() {}

  public static String of(Fleet fleet) {
    List<String> lines = new ArrayList<>(FleetSection.summary(fleet));
    for (FleetSection section : FleetSection.of(fleet)) {
      lines.addAll(List.of("", section.title()));
      List<List<String>> rows =
          Stream.concat(Stream.of(section.header()), section.rows().stream().limit(MAX_ROWS))
              .toList();
      rows.forEach(row -> lines.add(aligned(row, rows, section.numbers())));
      if (section.rows().size() > MAX_ROWS) {
        lines.add(
            "  and %s more, which the HTML and the JSON list"
                .formatted(NumberFormats.count(section.rows().size() - MAX_ROWS)));
      }
    }
    return lines.stream().map(line -> Text.sanitize(line) + "\n").collect(Collectors.joining());
  }

  /**
   * Aligns a row's cells. Text from users is in the last cell, so that its width cannot shift the
   * others.
   */
  private static String aligned(List<String> row, List<List<String>> rows, int numbers) {
    return IntStream.range(0, row.size())
        .mapToObj(
            column -> {
              int width =
                  column < numbers
                      ? rows.stream().mapToInt(each -> each.get(column).length()).max().orElse(0)
                      : 0;
              return " ".repeat(2 + Math.max(0, width - row.get(column).length()))
                  + row.get(column);
            })
        .collect(Collectors.joining());
  }
}
