package dev.faro.metrics;

/** The accumulators that the tab follows. Their keys are in event logs, and times are as named. */
public enum ShuffleMetric {
  ROWS("shuffleRecordsWritten"),
  BYTES("shuffleBytesWritten"),
  ROW_BYTES("dataSize"),
  /** An estimate of what Spark's sort shuffle would store of the same rows. */
  SPARK_BYTES("sparkBytes"),
  /** As {@link #SPARK_BYTES}, if those rows filled the codec's blocks. */
  BULK_BYTES("bulkBytes"),
  FRAMES("frames"),
  ENCODE_NANOS("encodeTime"),
  /** Includes {@link #BACKPRESSURE_NANOS}. */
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
