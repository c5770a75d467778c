package dev.faro.delivery.read;

import dev.faro.memory.Reservation;
import org.apache.spark.TaskContext;

/**
 * Reserves execution memory for the buffers of one shuffle read.
 *
 * <p>A read cannot do with less, so it carries on if it is refused. It gives the reservation up to
 * any operator of its task that runs short: Spark's own reader reserves nothing, and an operator
 * that fits beside that reader must fit beside this one.
 */
final class ReadMemory {
  private final Reservation reservation;

  /** Memory that was refused or given up is not asked for again. */
  private long askedBytes;

  ReadMemory(TaskContext task) {
    this.reservation = new Reservation(task, forFaro -> giveUp());
  }

  /** Reserves memory up to this total. Any thread may read, and so may call this. */
  void cover(long bytes) {
    // Most reads stay below one step, and never call the memory manager.
    if (bytes <= Math.max(askedBytes, Reservation.STEP_BYTES)) {
      return;
    }
    synchronized (reservation.lock()) {
      long more = Math.max(Reservation.STEP_BYTES, bytes - askedBytes);
      askedBytes += more;
      reservation.growTo(reservation.getUsed() + more);
    }
  }

  void close() {
    synchronized (reservation.lock()) {
      reservation.close();
    }
  }

  private void giveUp() {
    reservation.shrinkTo(0);
  }
}
