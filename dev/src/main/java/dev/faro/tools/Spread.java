package dev.faro.tools;

import java.util.stream.DoubleStream;

/** The median of some runs, and their extremes. */
public record Spread(double median, double min, double max) {
  public static Spread of(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    int last = sorted.length - 1;
    return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
  }

  public String format() {
    return "%.2f (%.2f-%.2f)".formatted(median, min, max);
  }
}
