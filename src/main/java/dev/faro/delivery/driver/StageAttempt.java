package dev.faro.delivery.driver;

/**
 * Identifies one attempt of a map stage. A later job runs the same shuffle under a higher stage id.
 */
record StageAttempt(int stageId, int number) {
  boolean isBefore(StageAttempt other) {
    return stageId != other.stageId ? stageId < other.stageId : number < other.number;
  }
}
