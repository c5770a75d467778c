package dev.faro.backend.storage;

import dev.faro.spi.Requests;

/** The requests that one task has caused, from any thread. */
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
