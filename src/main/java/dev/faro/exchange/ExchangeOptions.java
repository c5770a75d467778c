package dev.faro.exchange;

import dev.faro.config.Encoding;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.delivery.DeliveryOptions;
import java.io.Serializable;

/** The settings that tasks use, as they were when the query was planned. */
public record ExchangeOptions(
    DeliveryOptions delivery,
    Encoding encoding,
    long maxFrameBytes,
    long bufferBytes,
    boolean bufferSizeIsGiven,
    int batchRows)
    implements Serializable {

  public static ExchangeOptions from(Setting.Source settings) {
    return new ExchangeOptions(
        DeliveryOptions.from(settings),
        Settings.ENCODING.from(settings),
        Settings.MAX_FRAME_SIZE.from(settings),
        Settings.BUFFER_SIZE.from(settings),
        settings.get(Settings.BUFFER_SIZE.key()) != null,
        Settings.BATCH_ROWS.from(settings));
  }

  public ExchangeOptions withArrowEncoding() {
    return new ExchangeOptions(
        delivery, Encoding.ARROW, maxFrameBytes, bufferBytes, bufferSizeIsGiven, batchRows);
  }
}
