package dev.faro.tools.chaos;

/**
 * One planned fault.
 *
 * @param delayMillis how long the task runs on before the fault; with 0 it waits for the fault
 * @param choice picks the worker or the file, and the length of a pause
 */
record Fault(FaultKind kind, Moment moment, int delayMillis, int choice) {
  int pauseMillis() {
    return 300 + choice % 1200;
  }

  @Override
  public String toString() {
    return "%s %s %s"
        .formatted(kind.label, delayMillis == 0 ? "at" : delayMillis + " ms after", moment);
  }
}
