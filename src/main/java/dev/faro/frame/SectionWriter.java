package dev.faro.frame;

import dev.faro.config.Codec;
import dev.faro.util.Thresholds;

/**
 * Stores one of the two sections of a writer's frames. Under the {@code auto} codec it cuts the
 * section into segments at the ends of columns, and gives each segment a codec of its own.
 */
final class SectionWriter {
  static final int CODEC_BITS = 2;

  /** Shorter columns share a choice of codec, which is that of the longest among them. */
  private static final int MIN_GROUP_BYTES = Thresholds.of(1 << 10, 64);

  /** From this length, a column gains more from zstd tables of its own than they take. */
  private static final int MIN_OWN_TABLE_BYTES = Thresholds.of(4 << 10, 128);

  private final Codec setting;
  private final Compressor compressor;
  private final CodecChoice choice;

  SectionWriter(Codec setting, Compressor compressor) {
    this.setting = setting;
    this.compressor = compressor;
    this.choice = new CodecChoice(compressor);
  }

  /** Appends a section to {@code out}, compressed if that makes it smaller, and clears it. */
  Envelope.Section store(ByteSink section, ByteSink out) {
    int raw = section.length();
    int start = out.length();
    boolean compressed =
        setting == Codec.AUTO
            ? writeSegments(section, out)
            : compressor.compress(setting, section.bytes(), 0, raw, out);
    if (!compressed || out.length() - start >= raw) {
      out.truncate(start);
      out.put(section.bytes(), 0, raw);
    }
    section.clear();
    return new Envelope.Section(raw, out.length() - start);
  }

  /** Clears a section that holds only this column, and returns its size under the latest codec. */
  int measure(int column, ByteSink section, ByteSink spare) {
    Codec codec = setting == Codec.AUTO ? choice.latest(column) : setting;
    int stored = compressor.measure(codec, section.bytes(), 0, section.length(), spare);
    section.clear();
    return stored;
  }

  /** Returns false, and writes nothing, if no column is worth compressing. */
  private boolean writeSegments(ByteSink section, ByteSink out) {
    byte[] bytes = section.bytes();
    Codec open = Codec.NONE;
    int segment = 0;
    int column = 0;
    for (int from = 0, to = 0; from < section.length(); from = to) {
      int longest = column;
      for (int most = 0; to < section.length() && !endsGroup(section, from, to); column++) {
        int length = section.endOfColumn(column) - to;
        longest = length > most ? column : longest;
        most = Math.max(most, length);
        to += length;
      }
      Codec codec = choice.of(longest, bytes, from, to - from, out);
      boolean ownTables =
          codec == Codec.ZSTD && Math.min(from - segment, to - from) >= MIN_OWN_TABLE_BYTES;
      if (from > segment && (codec != open || ownTables)) {
        writeSegment(open, bytes, segment, from - segment, out);
        segment = from;
      }
      open = codec;
    }
    if (segment == 0 && open == Codec.NONE) {
      return false;
    }
    writeSegment(open, bytes, segment, section.length() - segment, out);
    return true;
  }

  /** A short rest of the section joins the group before it. */
  private static boolean endsGroup(ByteSink section, int from, int to) {
    return to - from >= MIN_GROUP_BYTES && section.length() - to >= MIN_GROUP_BYTES / 4;
  }

  private void writeSegment(Codec codec, byte[] source, int from, int length, ByteSink out) {
    int start = out.length();
    out.putVarLong(header(codec, length));
    // The stored length is not known yet, but takes no more room than the raw one.
    int storedLengthAt = out.length();
    out.putVarLong(length);
    int dataAt = out.length();
    if (compressor.compress(codec, source, from, length, out)) {
      out.replaceVarInt(storedLengthAt, out.length() - dataAt);
    } else {
      out.truncate(start);
      out.putVarLong(header(Codec.NONE, length));
      out.put(source, from, length);
    }
  }

  private static long header(Codec codec, int length) {
    return ((long) length << CODEC_BITS) | Envelope.CODECS.indexOf(codec);
  }
}
