package dev.faro.frame;

import dev.faro.config.Codec;

/**
 * Chooses lz4 or zstd for each frame of map output by compressing samples with both. zstd takes
 * about twice as long as lz4, and is worth that where a frame is mostly text that lz4 compresses
 * poorly, such as prose or hexadecimal.
 */
final class CodecChoice {
  /** A frame with less text than this is too small a sample. */
  private static final int MIN_TRIAL_BYTES = 2 << 10;

  /** The codecs are compared again when the total text has grown by this factor. */
  private static final int TRIAL_STEP = 4;

  /** zstd is tried only if lz4's output exceeds this fraction of the text. */
  private static final double POOR_LZ4_RATIO = 0.33;

  /** zstd is chosen if its frame is at most this fraction of lz4's. */
  private static final double MAX_ZSTD_TO_LZ4_RATIO = 0.8;

  private final boolean automatic;
  private final Compressor compressor;
  private Codec codec;
  private long textBytes;
  private long nextTrial;

  CodecChoice(Codec setting, Compressor compressor) {
    this.automatic = setting == Codec.AUTO;
    this.compressor = compressor;
    this.codec = automatic ? Codec.LZ4 : setting;
  }

  /** Returns the codec for this payload. It may overwrite {@code scratch}. */
  Codec of(Payload payload, ByteSink scratch) {
    int text = payload.text().length();
    textBytes += text;
    if (automatic && text >= MIN_TRIAL_BYTES && textBytes >= nextTrial) {
      nextTrial = TRIAL_STEP * textBytes;
      int lz4Text = size(Codec.LZ4, payload.text(), scratch);
      boolean zstdIsBetter =
          lz4Text > POOR_LZ4_RATIO * text
              && (long) size(Codec.ZSTD, payload.text(), scratch)
                      + size(Codec.ZSTD, payload.numbers(), scratch)
                  <= MAX_ZSTD_TO_LZ4_RATIO
                      * ((long) lz4Text + size(Codec.LZ4, payload.numbers(), scratch));
      codec = zstdIsBetter ? Codec.ZSTD : Codec.LZ4;
    }
    return codec;
  }

  Codec current() {
    return codec;
  }

  private int size(Codec tried, ByteSink section, ByteSink scratch) {
    scratch.clear();
    return compressor.store(tried, section, scratch).storedBytes();
  }
}
