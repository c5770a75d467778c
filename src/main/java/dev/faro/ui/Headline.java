package dev.faro.ui;

/** The saving against Spark's sort shuffle, as a card. */
final class Headline {
  private Headline() {}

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
        Figures.bytes(bytes),
        unestimatedBytes == bytes ? "" : Figures.saving(bytes, withoutFaro),
        Figures.percent((double) bytes, longer),
        Figures.bytes(bytes),
        Figures.percent((double) withoutFaro, longer),
        Figures.bytes(withoutFaro),
        caveat(unestimatedBytes));
  }

  static String caveat(long unestimatedBytes) {
    return unestimatedBytes == 0
        ? ""
        : "No saving is counted for %s that an earlier Faro wrote, which made no estimate."
            .formatted(Figures.bytes(unestimatedBytes));
  }
}
