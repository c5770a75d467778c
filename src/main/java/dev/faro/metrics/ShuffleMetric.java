package dev.faro.metrics;

/**
 * The metrics of a shuffle that Faro's UI tab adds up from task accumulators. Their keys are stored
 * in event logs, and the name of each time gives its unit.
 */
public enum ShuffleMetric {
  ROWS("shuffleRecordsWritten"),
  BYTES("shuffleBytesWritten"),
  ROW_BYTES("dataSize"),
  /** An estimate of what Spark's sort shuffle would store of the same rows. */
  SPARK_BYTES("sparkBytes"),
  /**
   * The same estimate as {@link #SPARK_BYTES}, supposing that the rows filled whole compression
   * blocks.
   */
  BULK_BYTES("bulkBytes"),
  FRAMES("frames"),
  ENCODE_NANOS("encodeTime"),
  /** The write time, which includes {@link #BACKPRESSURE_NANOS}. */
  WRITE_NANOS("shuffleWriteTime"),
  BACKPRESSURE_NANOS("backpressureTime"),
  FETCH_WAIT_MILLIS("fetchWaitTime"),
  DECODE_NANOS("decodeTime"),
  PUTS("puts"),
  GETS("gets"),
  BYTES_PUT("bytesPut"),
  BYTES_GOT("bytesGot");

  private final String key;

  ShuffleMetric(String key) {
    this.key = key;
  }

  public String key() {
    return key;
  }
}
