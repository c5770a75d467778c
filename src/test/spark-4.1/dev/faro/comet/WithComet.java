package dev.faro.comet;

import dev.faro.testing.TestSpark;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Holds the settings of a Spark application that has both Comet and Faro. */
final class WithComet {
  static final Map<String, String> SETTINGS =
      Map.of(
          "spark.plugins", "org.apache.spark.CometPlugin",
          "spark.memory.offHeap.enabled", "true",
          "spark.memory.offHeap.size", "1g");

  private WithComet() {}

  /** Returns a session in which Comet and Faro are both off. */
  static SparkSession stockSession(TestSpark spark) {
    return spark.session(Map.of("spark.faro.enabled", "false", "spark.comet.enabled", "false"));
  }

  static long arrowBytesHeld() {
    return org.apache.comet.package$.MODULE$.CometArrowAllocator().getAllocatedMemory();
  }
}
