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

  /** Appends the compressed bytes to {@code out}, or returns false if they would be no fewer. */
  boolean compress(Codec codec, byte[] source, int from, int length, ByteSink out) {
    if (codec == Codec.NONE || length < MIN_BYTES) {
      return false;
    }
    int room =
        codec == Codec.LZ4 ? lz4.maxCompressedLength(length) : (int) Zstd.compressBound(length);
    int at = out.extend(room);
    int stored =
        codec == Codec.LZ4
            ? lz4.compress(source, from, length, out.bytes(), at, room)
            : zstd().compressByteArray(out.bytes(), at, room, source, from, length);
    out.truncate(stored < length ? at + stored : at);
    return stored < length;
  }

  /** Returns the length that these bytes would be stored in, using the room after {@code spare}. */
  int measure(Codec codec, byte[] source, int from, int length, ByteSink spare) {
    int start = spare.length();
    int stored = compress(codec, source, from, length, spare) ? spare.length() - start : length;
    spare.truncate(start);
    return stored;
  }

  private ZstdCompressCtx zstd() {
    if (zstd == null) {
      zstd = new ZstdCompressCtx().setLevel(zstdLevel);
    }
    return zstd;
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
  }
}
