package dev.faro.frame;

import dev.faro.config.Codec;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import java.io.Serializable;

/**
 * Holds the codec and the level with which map output is compressed. A reader needs neither,
 * because each frame names its codec.
 */
public record Compression(Codec codec, int zstdLevel) implements Serializable {
  public static Compression from(Setting.Source settings) {
    return new Compression(Settings.CODEC.from(settings), Settings.ZSTD_LEVEL.from(settings));
  }
}
