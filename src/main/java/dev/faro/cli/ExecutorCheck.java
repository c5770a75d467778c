package dev.faro.cli;

import dev.faro.delivery.Backends;
import dev.faro.shim.FaroJar;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.function.PairFunction;
import scala.Tuple2;

/**
 * This task checks that an executor has the driver's Faro jar, the JVM flags and the backend's
 * libraries. It returns the executor's id and the fault, which is empty if there is none.
 *
 * <p>The executor may load Faro's classes from another release, which would not know this release's
 * lambdas. So this is a named class, and it compares the jars before it calls anything else.
 */
record ExecutorCheck(String driversJar) implements PairFunction<String, String, String> {
  @Override
  public Tuple2<String, String> call(String backend) {
    return new Tuple2<>(SparkEnv.get().executorId(), fault(backend));
  }

  String fault(String backend) {
    if (!FaroJar.describe().equals(driversJar)) {
      return "It loads %s, and the driver %s. Remove the other jar from Spark's jars directory and from extraClassPath."
          .formatted(FaroJar.describe(), driversJar);
    }
    try {
      FaroJar.requireMatch();
      JvmChecks.flags();
      new Backends().named(backend).checkSetup(SparkEnv.get().conf());
      return "";
    } catch (RuntimeException | LinkageError e) {
      return Findings.firstLine(e);
    }
  }
}
