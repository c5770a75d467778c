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
    try {
      int length =
          codec == Codec.LZ4
              ? lz4().decompress(in.bytes(), start, stored, buffer.bytes(), 0, raw)
              : zstd().decompressByteArray(buffer.bytes(), 0, raw, in.bytes(), start, stored);
      require(length == raw, "a section is shorter than its frame says");
    } catch (LZ4Exception | ZstdException e) {
      throw new CorruptFrameException("a section cannot be decompressed", e);
    }
    ByteSource result = new ByteSource(buffer.bytes(), 0, raw);
    // If a very large row needed this array, only the result now keeps it reachable.
    buffer.clear();
    return result;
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
