package dev.faro.spi;

/**
 * Identifies one attempt of one map task.
 *
 * @param id Spark's id of the task attempt, which is unique within an application
 */
public record MapAttempt(int mapIndex, long id) {}
