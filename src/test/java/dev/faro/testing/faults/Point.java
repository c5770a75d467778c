package dev.faro.testing.faults;

/** Where a hooked backend hands control to a test, on the task's thread. */
public enum Point {
  /** On the driver, with no task, before a service opens a generation. */
  REGISTERING,
  SINK_OPENED,
  /** Before a frame is stored. A hook may shorten the frame, and an empty one is dropped. */
  WRITING,
  DRAINING,
  /** The output is stored, and the driver has not heard of it. */
  DRAINED,
  /** The driver has named the winner, and the backend has not heard of it. */
  CLAIMED,
  COMMITTED,
  OPENING_SOURCE
}
