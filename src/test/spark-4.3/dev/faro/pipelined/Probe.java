package dev.faro.pipelined;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.faults.Fields;
import dev.faro.testing.faults.Transports;
import dev.faro.testing.faults.Wait;
import dev.faro.transport.Transport;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** Shows tests and tools what the pipelined manager is doing. */
public final class Probe {
  /** What an executor holds for pipelined shuffles. */
  public record Holdings(int queuedShuffles, int connections, long transportBytes, long receivers)
      implements Serializable {}

  private Probe() {}

  /** The layout that Faro carries a shuffle in, or "Spark" if it does not. */
  public static String carrier(ShuffleDependency<?, ?, ?> dependency) {
    return dependency.shuffleHandle() instanceof PipelinedHandle handle
        ? handle.layout.getClass().getSimpleName()
        : "Spark";
  }

  /** Of each exchange in a batch that has run. Asking of one that has not would register it. */
  public static List<String> carriers(SparkPlan plan) {
    return FinalPlan.nodes(plan).stream()
        .filter(ShuffleExchangeExec.class::isInstance)
        .map(exchange -> carrier(((ShuffleExchangeExec) exchange).shuffleDependency()))
        .toList();
  }

  /** This JVM's, once its calls have wound down. Only connections may remain. */
  public static Holdings awaitIdle() {
    try {
      Wait.until(
          "the executor to hold nothing",
          () -> {
            Holdings now = holdings();
            return now.queuedShuffles + now.transportBytes + now.receivers == 0;
          });
    } catch (AssertionError e) {
      throw new AssertionError("The executor still has " + holdings(), e);
    }
    return holdings();
  }

  private static Holdings holdings() {
    Object executor = Fields.read(SparkEnv.get().pipelinedShuffleManager(), "executor");
    Transport transport = (Transport) Fields.read(executor, "transport");
    return new Holdings(
        ((Map<?, ?>) Fields.read(executor, "outgoing", "byShuffle")).size(),
        transport == null ? 0 : Transports.openConnections(transport),
        transport == null ? 0 : Transports.allocatedBytes(transport),
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("faro-pipelined-receiver"))
            .count());
  }
}
