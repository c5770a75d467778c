package dev.faro.frame;

import dev.faro.config.Codec;

/**
 * Picks the codec of each of a writer's frames. zstd takes about twice the time of lz4, and is
 * worth it where a frame is mostly text that lz4 leaves large, such as prose or hexadecimal.
 */
final class CodecChoice {
  /** Less text says little. */
  private static final int MIN_TRIAL_BYTES = 2 << 10;

  /** The next trial comes once the text has grown this many times. */
  private static final int TRIAL_STEP = 4;

  /** zstd is tried if lz4 leaves more than this part of the text. */
  private static final double POOR = 0.33;

  /** It is taken if it leaves no more than this part of lz4's frame. */
  private static final double WORTHWHILE = 0.8;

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

  /** It may overwrite {@code scratch}. */
  Codec of(Payload payload, ByteSink scratch) {
    int text = payload.text().length();
    textBytes += text;
    if (automatic && text >= MIN_TRIAL_BYTES && textBytes >= nextTrial) {
      nextTrial = TRIAL_STEP * textBytes;
      int lz4Text = size(Codec.LZ4, payload.text(), scratch);
      boolean pays =
          lz4Text > POOR * text
              && (long) size(Codec.ZSTD, payload.text(), scratch)
                      + size(Codec.ZSTD, payload.numbers(), scratch)
                  <= WORTHWHILE * ((long) lz4Text + size(Codec.LZ4, payload.numbers(), scratch));
      codec = pays ? Codec.ZSTD : Codec.LZ4;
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
