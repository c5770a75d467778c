package dev.faro.delivery;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.frame.Compression;
import java.io.Serializable;

/** The settings of delivery, as they were when the shuffle was planned. */
public record DeliveryOptions(Compression compression, long maxBytesInFlight)
    implements Serializable {
  public static DeliveryOptions from(Setting.Source settings) {
    return new DeliveryOptions(
        Compression.from(settings), Settings.MAX_BYTES_IN_FLIGHT.from(settings));
  }
}
