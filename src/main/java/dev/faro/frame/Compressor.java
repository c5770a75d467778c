package dev.faro.frame;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.faro.config.Codec;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/**
 * Compresses the sections of a frame with the lz4 and zstd libraries that Spark ships. It may hold
 * native memory.
 */
final class Compressor implements AutoCloseable {
  /** A shorter section seldom shrinks, and the native call costs more than it could save. */
  private static final int MIN_BYTES = 64;

  private final LZ4Compressor lz4 = LZ4Factory.fastestInstance().fastCompressor();
  private final int zstdLevel;
  private @Nullable ZstdCompressCtx zstd;

  Compressor(int zstdLevel) {
    this.zstdLevel = zstdLevel;
  }

  /** Appends a section to {@code out}, compressed if that makes it smaller. */
  Envelope.Section store(Codec codec, ByteSink section, ByteSink out) {
    int raw = section.length();
    int start = out.length();
    int stored = raw < MIN_BYTES ? raw : compress(codec, section.bytes(), raw, out);
    if (stored < raw) {
      out.truncate(start + stored);
      return new Envelope.Section(raw, stored);
    }
    out.truncate(start);
    out.put(section.bytes(), 0, raw);
    return new Envelope.Section(raw, raw);
  }

  private int compress(Codec codec, byte[] source, int length, ByteSink out) {
    if (codec == Codec.LZ4) {
      int maxLength = lz4.maxCompressedLength(length);
      int at = out.extend(maxLength);
      return lz4.compress(source, 0, length, out.bytes(), at, maxLength);
    } else if (codec == Codec.ZSTD) {
      if (zstd == null) {
        zstd = new ZstdCompressCtx().setLevel(zstdLevel);
      }
      int maxLength = (int) Zstd.compressBound(length);
      int at = out.extend(maxLength);
      return zstd.compressByteArray(out.bytes(), at, maxLength, source, 0, length);
    }
    return length;
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
  }
}
