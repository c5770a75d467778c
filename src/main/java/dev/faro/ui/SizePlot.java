package dev.faro.ui;

import dev.faro.metrics.PartitionSizes;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Renders a shuffle's partition sizes as an SVG bar chart, in which skewed partitions have another
 * colour.
 */
final class SizePlot {
  /** The default of {@code spark.sql.adaptive.skewJoin.skewedPartitionFactor}. */
  private static final int SKEW_FACTOR = 5;

  /** A smaller partition is never marked as skewed, since it takes too little time to matter. */
  private static final long MIN_SKEWED_BYTES = 1 << 20;

  private static final int HEIGHT = 40;
  private static final int BAR_PITCH = 10;

  private SizePlot() {}

  static Html of(@Nullable PartitionSizes sizes, int partitions) {
    if (sizes == null) {
      return Html.of("<span class=\"faro-note\">Not all maps have finished</span>");
    }
    long limit = Math.max(MIN_SKEWED_BYTES, SKEW_FACTOR * sizes.median());
    // If only one partition has data, it is the median, so the ratio cannot show its skew.
    boolean lone = partitions > 1 && sizes.empty() == partitions - 1;
    LongPredicate skewed = size -> size > (lone ? MIN_SKEWED_BYTES : limit);
    Html verdict =
        skewed.test(sizes.largest())
            ? Html.of(
                "<div class=\"faro-warning faro-line\">Skewed: partition %s has %s</div>",
                sizes.largestPartition(),
                lone ? "every row" : NumberFormats.times(sizes.skew()) + " the median")
            : Html.EMPTY;
    return Html.of(
        """
        <svg class="faro-plot" role="img" aria-label="Partition sizes" viewBox="0 0 %s %s" preserveAspectRatio="none">
        <path class="faro-even" d="%s"></path><path class="faro-skewed" d="%s"></path></svg>
        <div class="faro-note faro-line">%s: median %s, largest %s</div>%s
        """,
        sizes.bars().size() * BAR_PITCH,
        HEIGHT,
        path(sizes, skewed.negate()),
        path(sizes, skewed),
        NumberFormats.count(partitions, "partition"),
        NumberFormats.bytes(sizes.median()),
        NumberFormats.bytes(sizes.largest()),
        verdict);
  }

  private static String path(PartitionSizes sizes, LongPredicate drawn) {
    StringBuilder path = new StringBuilder();
    List<Long> bars = sizes.bars();
    for (int bar = 0; bar < bars.size(); bar++) {
      long size = bars.get(bar);
      if (size > 0 && drawn.test(size)) {
        long height = Math.max(1, Math.round((double) HEIGHT * size / sizes.largest()));
        path.append("M" + bar * BAR_PITCH + " " + HEIGHT);
        path.append("v-" + height + "h" + (BAR_PITCH - 1) + "v" + height + "z");
      }
    }
    return path.toString();
  }
}
