package dev.faro.exchange;

import dev.faro.config.Encoding;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.frame.FrameFormat;
import java.io.Serializable;

/** The settings that tasks use, as they were when the query was planned. */
public record ExchangeOptions(
    FrameFormat format,
    long maxFrameBytes,
    long bufferBytes,
    boolean bufferSizeIsGiven,
    long maxBytesInFlight,
    int batchRows)
    implements Serializable {

  public static ExchangeOptions from(Setting.Source settings) {
    return new ExchangeOptions(
        FrameFormat.from(settings),
        Settings.MAX_FRAME_SIZE.from(settings),
        Settings.BUFFER_SIZE.from(settings),
        settings.get(Settings.BUFFER_SIZE.key()) != null,
        Settings.MAX_BYTES_IN_FLIGHT.from(settings),
        Settings.BATCH_ROWS.from(settings));
  }

  public ExchangeOptions withArrowEncoding() {
    FrameFormat arrow = new FrameFormat(Encoding.ARROW, format.codec(), format.zstdLevel());
    return new ExchangeOptions(
        arrow, maxFrameBytes, bufferBytes, bufferSizeIsGiven, maxBytesInFlight, batchRows);
  }
}
