package dev.faro.pipelined;

import dev.faro.config.Encoding;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.frame.Compression;
import dev.faro.frame.SealKey;
import dev.faro.runtime.ExecutorRuntime;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.ShuffleHandle;
import org.jspecify.annotations.Nullable;

/**
 * The shuffle handle of a pipelined shuffle, which carries its settings from the driver to its map
 * and reduce tasks.
 */
final class PipelinedHandle extends ShuffleHandle {
  private static final long serialVersionUID = 1L;

  final Partitioner partitioner;
  final RecordLayout layout;
  final Encoding encoding;
  final Compression compression;
  final long maxBytesInFlight;
  final boolean sealed;
  final String secret;

  PipelinedHandle(
      int shuffleId,
      Partitioner partitioner,
      RecordLayout layout,
      Setting.Source settings,
      boolean sealed,
      String secret) {
    super(shuffleId);
    this.partitioner = partitioner;
    this.layout = layout;
    this.encoding = Settings.ENCODING.from(settings);
    this.compression = Compression.from(settings);
    this.maxBytesInFlight = Settings.PIPELINED_BYTES_IN_FLIGHT.from(settings);
    this.sealed = sealed;
    this.secret = secret;
  }

  /**
   * Returns the key that encrypts frames, or null if they are not encrypted. Call this on an
   * executor.
   */
  @Nullable SealKey sealKey() {
    return sealed ? ExecutorRuntime.of(SparkEnv.get()).sealKey(shuffleId()) : null;
  }
}
