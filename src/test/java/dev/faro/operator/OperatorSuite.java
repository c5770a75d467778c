package dev.faro.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.memory.Reservation;
import dev.faro.testing.Directories;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HandMadeTask;
import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContextImpl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Runs operators outside any query, in a task that must end with no memory and no file. */
public abstract class OperatorSuite extends FaultSuite {
  protected TaskContextImpl task;

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        Map.of(
            "spark.master", "local[1]",
            "spark.testing.memory", "40000000",
            "spark.testing.reservedMemory", "0",
            "spark.io.encryption.enabled", "true"));
  }

  @BeforeEach
  final void startTask() {
    task = HandMadeTask.context();
  }

  @AfterEach
  final void endTask() {
    assertThat(task.taskMemoryManager().cleanUpAllAllocatedMemory()).isZero();
  }

  protected final List<File> spillFiles() {
    return Directories.filesBelow(spark.directory().toFile())
        .filter(file -> file.getName().startsWith("temp_local"))
        .toList();
  }

  /** Reserves what is free, and never gives it up. Closing the result ends that. */
  protected final Reservation takeAllMemory() {
    Reservation all = new Reservation(task, forFaro -> {});
    assertThat(all.growTo(1L << 40)).isFalse();
    return all;
  }
}
