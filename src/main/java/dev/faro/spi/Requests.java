package dev.faro.spi;

/**
 * Counts the requests made to an object store, which bills for each. A request for metadata counts
 * as a GET.
 */
public record Requests(long puts, long gets, long bytesPut, long bytesGot) {
  public static final Requests NONE = new Requests(0, 0, 0, 0);
}
