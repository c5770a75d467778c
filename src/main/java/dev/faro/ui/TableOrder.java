package dev.faro.ui;

import dev.faro.report.Report;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The orders in which a user can sort the shuffles in Faro's UI tab. */
enum TableOrder {
  NEWEST,
  LARGEST,
  SKEWED;

  static TableOrder named(@Nullable String label) {
    return Stream.of(values())
        .filter(order -> order.label().equals(label))
        .findAny()
        .orElse(NEWEST);
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  Stream<Report.Exchange> sort(List<Report.Exchange> exchanges) {
    return exchanges.stream().sorted(Comparator.comparingDouble(this::rank).reversed());
  }

  private double rank(Report.Exchange exchange) {
    return switch (this) {
      case NEWEST -> exchange.shuffleId();
      case LARGEST -> (double) exchange.traffic().bytes();
      case SKEWED -> exchange.partitionSizes() == null ? 0 : exchange.partitionSizes().skew();
    };
  }
}
