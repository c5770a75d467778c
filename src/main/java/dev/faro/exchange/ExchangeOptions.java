package dev.faro.exchange;

import dev.faro.config.Encoding;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.delivery.DeliveryOptions;
import java.io.Serializable;

/** The settings that an exchange's tasks use, captured when the query was planned. */
public record ExchangeOptions(DeliveryOptions delivery, Encoding encoding, int batchRows)
    implements Serializable {

  public static ExchangeOptions from(Setting.Source settings) {
    return new ExchangeOptions(
        DeliveryOptions.from(settings),
        Settings.ENCODING.from(settings),
        Settings.BATCH_ROWS.from(settings));
  }

  public ExchangeOptions withArrowEncoding() {
    return new ExchangeOptions(delivery, Encoding.ARROW, batchRows);
  }
}
