package dev.faro.spi;

/** What was asked of a store that charges by the request. A request for metadata is a GET. */
public record Requests(long puts, long gets, long bytesPut, long bytesGot) {
  public static final Requests NONE = new Requests(0, 0, 0, 0);
}
