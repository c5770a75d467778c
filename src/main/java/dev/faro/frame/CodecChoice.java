package dev.faro.frame;

import dev.faro.config.Codec;
import dev.faro.util.Thresholds;
import java.util.Arrays;

/**
 * Chooses a codec for each column's part of a section, by compressing samples of it with both. zstd
 * takes about twice as long as lz4, and either is wasted on random bytes.
 */
final class CodecChoice {
  /** Fewer bytes are too small a sample, and zstd's tables would outweigh what it saves. */
  private static final int MIN_TRIAL_BYTES = Thresholds.of(256, 64);

  private static final int MAX_TRIAL_BYTES = 128 << 10;

  /** The codecs are compared again when a column's bytes have grown by this factor. */
  private static final int TRIAL_STEP = 4;

  /** Or by this much, so that a long task follows its data too. */
  private static final int MAX_UNTRIED_BYTES = 8 << 20;

  /** lz4 is chosen if it leaves at most this fraction of the bytes. */
  private static final double MAX_LZ4_RATIO = 0.97;

  /** zstd is chosen if it leaves at most this fraction of what lz4 does. */
  private static final double MAX_ZSTD_TO_LZ4_RATIO = 0.85;

  private static final class History {
    Codec codec = Codec.LZ4;
    long bytes;
    long nextTrial;
  }

  private final Compressor compressor;
  private History[] histories = new History[0];

  CodecChoice(Compressor compressor) {
    this.compressor = compressor;
  }

  /** Returns the codec for these bytes of a column. It may write past the end of {@code spare}. */
  Codec of(int column, byte[] source, int from, int length, ByteSink spare) {
    if (length < MIN_TRIAL_BYTES) {
      return Codec.LZ4;
    }
    History history = historyOf(column);
    history.bytes += length;
    if (history.bytes >= history.nextTrial) {
      history.nextTrial = Math.min(TRIAL_STEP * history.bytes, history.bytes + MAX_UNTRIED_BYTES);
      int sample = Math.min(length, MAX_TRIAL_BYTES);
      history.codec = best(source, from + (length - sample) / 2, sample, spare);
    }
    return history.codec;
  }

  Codec latest(int column) {
    return historyOf(column).codec;
  }

  private History historyOf(int column) {
    if (column >= histories.length) {
      int known = histories.length;
      histories = Arrays.copyOf(histories, 2 * column + 1);
      for (int i = known; i < histories.length; i++) {
        histories[i] = new History();
      }
    }
    return histories[column];
  }

  private Codec best(byte[] source, int from, int length, ByteSink spare) {
    int lz4 = compressor.measure(Codec.LZ4, source, from, length, spare);
    int zstd = compressor.measure(Codec.ZSTD, source, from, length, spare);
    if (zstd <= MAX_ZSTD_TO_LZ4_RATIO * lz4) {
      return Codec.ZSTD;
    }
    return lz4 <= MAX_LZ4_RATIO * length ? Codec.LZ4 : Codec.NONE;
  }
}
