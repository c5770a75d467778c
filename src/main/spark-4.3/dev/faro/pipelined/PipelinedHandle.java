package dev.faro.pipelined;

import dev.faro.config.Encoding;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.frame.Compression;
import org.apache.spark.Partitioner;
import org.apache.spark.shuffle.ShuffleHandle;

/** What the tasks on both sides of a pipelined shuffle know about it. */
final class PipelinedHandle extends ShuffleHandle {
  private static final long serialVersionUID = 1L;

  final Partitioner partitioner;
  final Layout layout;
  final Encoding encoding;
  final Compression compression;
  final long maxBytesInFlight;
  final String secret;

  PipelinedHandle(
      int shuffleId,
      Partitioner partitioner,
      Layout layout,
      Setting.Source settings,
      String secret) {
    super(shuffleId);
    this.partitioner = partitioner;
    this.layout = layout;
    this.encoding = Settings.ENCODING.from(settings);
    this.compression = Compression.from(settings);
    this.maxBytesInFlight = Settings.PIPELINED_BYTES_IN_FLIGHT.from(settings);
    this.secret = secret;
  }
}
