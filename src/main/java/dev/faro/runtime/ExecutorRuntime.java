package dev.faro.runtime;

import dev.faro.delivery.Backends;
import dev.faro.delivery.ExecutorCounters;
import dev.faro.delivery.commit.CommitProtocol;
import dev.faro.delivery.commit.ExecutorCommits;
import dev.faro.delivery.commit.ServiceCommits;
import dev.faro.delivery.driver.CoordinatorClient;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.ShuffleBackend;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;

/**
 * Faro in an executor's JVM. The first task starts it, since on Spark 3.5 an executor builds its
 * shuffle manager before it has the application's jars.
 */
public final class ExecutorRuntime {
  private static final Map<String, CommitProtocol> BY_BACKEND = new HashMap<>();
  private static @Nullable SparkEnv owner;

  private ExecutorRuntime() {}

  public static synchronized CommitProtocol get(String backendName) {
    SparkEnv env = SparkEnv.get();
    if (env != owner) {
      closeAll();
      owner = env;
      ExecutorCounters.publish(env);
    }
    return BY_BACKEND.computeIfAbsent(backendName, name -> start(new Backends().named(name), env));
  }

  /** Ends the backends' threads and connections. */
  public static synchronized void closeAll() {
    BY_BACKEND.values().forEach(store -> store.backend().close());
    BY_BACKEND.clear();
    owner = null;
  }

  private static CommitProtocol start(ShuffleBackend backend, SparkEnv env) {
    if (backend.storage() == ShuffleBackend.Storage.EXECUTOR) {
      return new ExecutorCommits(backend.startExecutor(env.conf()), env);
    }
    CoordinatorClient coordinator = new CoordinatorClient(env);
    BackendExecutor executor = backend.startExecutor(env.conf());
    return new ServiceCommits(executor, coordinator);
  }
}
