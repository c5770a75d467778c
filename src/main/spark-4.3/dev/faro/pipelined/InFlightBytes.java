package dev.faro.pipelined;

import dev.faro.delivery.ExecutorCounters;

/**
 * Counts the bytes that one map task of a pipelined shuffle has queued and that reduce tasks have
 * not yet taken, so that it can wait for them (backpressure).
 */
final class InFlightBytes {
  private final ExecutorCounters counters;
  private volatile long held;

  InFlightBytes(ExecutorCounters counters) {
    this.counters = counters;
  }

  long held() {
    return held;
  }

  synchronized void hold(int bytes) {
    held += bytes;
    counters.bytesInFlight().inc(bytes);
  }

  synchronized void release(int bytes) {
    held -= bytes;
    counters.bytesInFlight().dec(bytes);
    notifyAll();
  }

  /**
   * If more than {@code limit} bytes are held, waits until some are released or the time has
   * passed.
   */
  @SuppressWarnings("WaitNotInLoop") // The caller loops, and checks for a kill in between.
  synchronized void awaitRelease(long limit, long millis) throws InterruptedException {
    if (held > limit) {
      long start = System.nanoTime();
      wait(millis);
      counters.backpressureNanos().inc(System.nanoTime() - start);
    }
  }
}
