package dev.faro.pipelined;

import dev.faro.delivery.ExecutorCounters;

/** The bytes of one producer's frames that no consumer has taken yet. */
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

  /** Returns at the next release, or after this long, unless no more than the limit is held. */
  @SuppressWarnings("WaitNotInLoop") // The caller loops, and looks at its task in between.
  synchronized void awaitRelease(long limit, long millis) throws InterruptedException {
    if (held > limit) {
      long start = System.nanoTime();
      wait(millis);
      counters.backpressureNanos().inc(System.nanoTime() - start);
    }
  }
}
