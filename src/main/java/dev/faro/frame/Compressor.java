package dev.faro.frame;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.faro.config.Codec;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/** Compresses sections with the libraries that Spark ships. It may hold native memory. */
final class Compressor implements AutoCloseable {
  /** A shorter section seldom shrinks, and the native call costs more than it could save. */
  private static final int MIN_BYTES = 64;

  private final @Nullable LZ4Compressor lz4;
  private final @Nullable ZstdCompressCtx zstd;

  Compressor(Compression compression) {
    lz4 = compression.codec() == Codec.LZ4 ? LZ4Factory.fastestInstance().fastCompressor() : null;
    zstd =
        compression.codec() == Codec.ZSTD
            ? new ZstdCompressCtx().setLevel(compression.zstdLevel())
            : null;
  }

  /** Appends a section to {@code out}, compressed if that makes it smaller. */
  Envelope.Section store(ByteSink section, ByteSink out) {
    int raw = section.length();
    int start = out.length();
    int stored = raw < MIN_BYTES ? raw : compress(section.bytes(), raw, out);
    if (stored < raw) {
      out.truncate(start + stored);
      return new Envelope.Section(raw, stored);
    }
    out.truncate(start);
    out.put(section.bytes(), 0, raw);
    return new Envelope.Section(raw, raw);
  }

  private int compress(byte[] source, int length, ByteSink out) {
    if (lz4 != null) {
      int room = lz4.maxCompressedLength(length);
      int at = out.extend(room);
      return lz4.compress(source, 0, length, out.bytes(), at, room);
    } else if (zstd != null) {
      int room = (int) Zstd.compressBound(length);
      int at = out.extend(room);
      return zstd.compressByteArray(out.bytes(), at, room, source, 0, length);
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
