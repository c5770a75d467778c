package dev.faro.pipelined;

import dev.faro.delivery.ExecutorCounters;

/** The bytes of one producer's frames that no consumer has taken yet. */
final class Budget {
  private volatile long held;

  long held() {
    return held;
  }

  synchronized void hold(int bytes) {
    held += bytes;
    ExecutorCounters.BYTES_IN_FLIGHT.inc(bytes);
  }

  synchronized void release(int bytes) {
    held -= bytes;
    ExecutorCounters.BYTES_IN_FLIGHT.dec(bytes);
    notifyAll();
  }

  /** Returns at the next release, or after this long, unless no more than the limit is held. */
  @SuppressWarnings("WaitNotInLoop") // The caller loops, and looks at its task in between.
  synchronized void awaitRelease(long limit, long millis) throws InterruptedException {
    if (held > limit) {
      long start = System.nanoTime();
      wait(millis);
      ExecutorCounters.BACKPRESSURE_NANOS.inc(System.nanoTime() - start);
    }
  }
}
