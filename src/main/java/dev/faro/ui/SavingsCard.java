package dev.faro.ui;

/**
 * Renders the HTML card that compares the bytes shuffled with Faro with the estimate for Spark's
 * sort shuffle.
 */
final class SavingsCard {
  private SavingsCard() {}

  static Html of(long bytes, long withoutFaro, long unestimatedBytes) {
    double longer = (double) Math.max(bytes, withoutFaro);
    return Html.of(
        """
        <div class="faro-card faro-wide" id="faro-bytes">
        <div class="faro-figure">%s shuffled <span class="faro-saving">%s</span></div>
        <div class="faro-compare">
        <span>All shuffles, with Faro</span><div><i class="faro-frames" style="width:%s"></i></div><span>%s</span>
        <span>With Spark's sort shuffle (estimate)</span><div><i class="faro-rows" style="width:%s"></i></div><span>%s</span>
        </div>
        <div class="faro-note">%s</div>
        </div>
        """,
        NumberFormats.bytes(bytes),
        unestimatedBytes == bytes ? "" : NumberFormats.saving(bytes, withoutFaro),
        NumberFormats.percent((double) bytes, longer),
        NumberFormats.bytes(bytes),
        NumberFormats.percent((double) withoutFaro, longer),
        NumberFormats.bytes(withoutFaro),
        caveat(unestimatedBytes));
  }

  static String caveat(long unestimatedBytes) {
    return unestimatedBytes == 0
        ? ""
        : "No saving is counted for %s that an earlier Faro wrote, which made no estimate."
            .formatted(NumberFormats.bytes(unestimatedBytes));
  }
}
