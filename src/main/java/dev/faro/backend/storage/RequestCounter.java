package dev.faro.backend.storage;

import dev.faro.spi.Requests;

/**
 * Counts the PUT and GET requests that one task has made to the store, and their bytes. It is
 * thread-safe.
 */
final class RequestCounter {
  private long puts;
  private long gets;
  private long bytesPut;
  private long bytesGot;

  synchronized void put(long bytes) {
    puts++;
    bytesPut += bytes;
  }

  synchronized void get(long bytes) {
    gets++;
    bytesGot += bytes;
  }

  synchronized Requests total() {
    return new Requests(puts, gets, bytesPut, bytesGot);
  }
}
