package dev.faro.frame;

import static dev.faro.frame.CorruptFrameException.require;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.faro.config.Codec;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses the sections of a fetched frame, which may be corrupt. It may hold native memory.
 */
final class Decompressor implements AutoCloseable {
  // These are the highest compression ratios that the two formats allow.
  private static final long MAX_LZ4_RATIO = 255;
  private static final long MAX_ZSTD_RATIO = 1 << 15;

  private final ByteSink numbers = new ByteSink();
  private final ByteSink text = new ByteSink();
  private @Nullable LZ4SafeDecompressor lz4;
  private @Nullable ZstdDecompressCtx zstd;

  ByteSource numbers(Envelope envelope, ByteSource stored) throws CorruptFrameException {
    return load(envelope.codec(), envelope.numbers(), stored, numbers);
  }

  ByteSource text(Envelope envelope, ByteSource stored) throws CorruptFrameException {
    return load(envelope.codec(), envelope.text(), stored, text);
  }

  long allocatedBytes() {
    return (long) numbers.bytes().length + text.bytes().length;
  }

  /**
   * Returns the section's bytes, which are in {@code in} if it is not compressed and otherwise in
   * {@code buffer}.
   */
  private ByteSource load(Codec codec, Envelope.Section section, ByteSource in, ByteSink buffer)
      throws CorruptFrameException {
    int stored = section.storedBytes();
    int raw = section.rawBytes();
    int start = in.take(stored);
    if (!section.isCompressed()) {
      return new ByteSource(in.bytes(), start, stored);
    }
    require(codec != Codec.NONE, "a section is compressed, but the frame names no codec");
    require(
        raw <= stored * (codec == Codec.LZ4 ? MAX_LZ4_RATIO : MAX_ZSTD_RATIO),
        "a section claims more bytes than it can hold");
    buffer.clear();
    buffer.extend(raw);
    if (codec == Codec.AUTO) {
      loadSegments(new ByteSource(in.bytes(), start, stored), buffer.bytes(), raw);
    } else {
      decompress(codec, in.bytes(), start, stored, buffer.bytes(), 0, raw);
    }
    ByteSource result = new ByteSource(buffer.bytes(), 0, raw);
    // If a very large row needed this array, only the result now keeps it reachable.
    buffer.clear();
    return result;
  }

  private void loadSegments(ByteSource in, byte[] target, int raw) throws CorruptFrameException {
    for (int at = 0; at < raw; ) {
      long header = in.getVarLong();
      Codec codec = Envelope.CODECS.get((int) header & ((1 << SectionWriter.CODEC_BITS) - 1));
      long claimed = header >>> SectionWriter.CODEC_BITS;
      require(codec != Codec.AUTO, "a segment has an unknown codec");
      require(claimed > 0 && claimed <= raw - at, "a segment does not fit its section");
      int length = (int) claimed;
      if (codec == Codec.NONE) {
        System.arraycopy(in.bytes(), in.take(length), target, at, length);
      } else {
        int stored = in.getCount(length);
        decompress(codec, in.bytes(), in.take(stored), stored, target, at, length);
      }
      at += length;
    }
    require(in.remaining() == 0, "bytes follow the last segment");
  }

  private void decompress(
      Codec codec, byte[] source, int start, int stored, byte[] target, int at, int raw)
      throws CorruptFrameException {
    try {
      int length =
          codec == Codec.LZ4
              ? lz4().decompress(source, start, stored, target, at, raw)
              : zstd().decompressByteArray(target, at, raw, source, start, stored);
      require(length == raw, "a section is shorter than its frame says");
    } catch (LZ4Exception | ZstdException e) {
      throw new CorruptFrameException("a section cannot be decompressed", e);
    }
  }

  private LZ4SafeDecompressor lz4() {
    if (lz4 == null) {
      lz4 = LZ4Factory.fastestInstance().safeDecompressor();
    }
    return lz4;
  }

  private ZstdDecompressCtx zstd() {
    if (zstd == null) {
      zstd = new ZstdDecompressCtx();
    }
    return zstd;
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
      zstd = null;
    }
  }
}
