package dev.faro.testing.faults;

import dev.faro.delivery.CommitProtocol;
import dev.faro.runtime.DriverRuntime;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.spi.BackendDriver;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;

/** What the running application's driver and executor keep to themselves. */
public final class Runtimes {
  private Runtimes() {}

  public static DriverRuntime driver() {
    return DriverRuntime.of(SparkContext.getOrCreate()).orElseThrow();
  }

  public static ExecutorRuntime executor() {
    return ExecutorRuntime.of(SparkEnv.get());
  }

  /** Of a service that has been used. */
  public static BackendDriver backendDriver(String backend) {
    return (BackendDriver)
        Fields.read(((Map<?, ?>) Fields.read(driver(), "services")).get(backend), "driver");
  }

  /** Of a backend that has been used. */
  public static CommitProtocol commits(String backend) {
    return (CommitProtocol) ((Map<?, ?>) Fields.read(executor(), "byBackend")).get(backend);
  }
}
