package dev.faro.delivery;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.frame.Compression;
import java.io.Serializable;

/**
 * Holds the compression and buffer settings of a shuffle, as they were when the shuffle was
 * planned.
 */
public record DeliveryOptions(
    Compression compression,
    long maxFrameBytes,
    long bufferBytes,
    boolean bufferSizeIsGiven,
    long maxBytesInFlight)
    implements Serializable {

  public static DeliveryOptions from(Setting.Source settings) {
    return new DeliveryOptions(
        Compression.from(settings),
        Settings.MAX_FRAME_SIZE.from(settings),
        Settings.BUFFER_SIZE.from(settings),
        settings.get(Settings.BUFFER_SIZE.key()) != null,
        Settings.MAX_BYTES_IN_FLIGHT.from(settings));
  }
}
