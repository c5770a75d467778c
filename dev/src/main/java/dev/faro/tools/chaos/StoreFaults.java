package dev.faro.tools.chaos;

import dev.faro.testing.s3.S3Proxy;
import dev.faro.testing.s3.S3Proxy.Treatment;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkContext;

/**
 * One round's faults between the application and its store. Each gives a test of whether it hit.
 */
final class StoreFaults {
  private static final int MAX_REQUESTS = 12;

  private final S3Proxy proxy;
  private final List<S3Proxy.Rule> rules = new CopyOnWriteArrayList<>();

  StoreFaults(S3Proxy proxy) {
    this.proxy = proxy;
    proxy.treat(this::treat);
  }

  /** Strikes some of the next requests for objects. */
  BooleanSupplier disturb(Fault fault) {
    int requests = 1 + fault.choice() % MAX_REQUESTS;
    AtomicInteger seen = new AtomicInteger();
    rules.add(
        request -> {
          if (!(request.reads("/m") || request.writes("/m"))
              || seen.getAndIncrement() >= requests) {
            return Treatment.PASS;
          }
          if (fault.kind() == FaultKind.STALL_STORE) {
            Thread.sleep(2L * fault.pauseMillis());
            return Treatment.PASS;
          }
          return fault.kind() == FaultKind.THROTTLE_STORE ? Treatment.THROTTLE : Treatment.CUT;
        });
    return () -> seen.get() > 0;
  }

  /** Kills the next task that stores a merged object, while it does. */
  BooleanSupplier killMerge(SparkContext spark, SchedulerLog log) {
    AtomicLong victim = new AtomicLong(-1);
    rules.add(
        request -> {
          if (request.writes("/merged-")
              && victim.compareAndSet(
                  -1, Long.parseLong(request.path().replaceAll(".*/merged-(\\d+)-.*", "$1")))) {
            spark.killTaskAttempt(victim.get(), true, SchedulerLog.KILL_REASON);
            Thread.sleep(300);
          }
          return Treatment.PASS;
        });
    return () -> log.wasKilled(victim.get());
  }

  void repair() {
    proxy.passAll();
  }

  private Treatment treat(S3Proxy.Request request) throws InterruptedException {
    for (S3Proxy.Rule rule : rules) {
      Treatment treatment = rule.apply(request);
      if (treatment != Treatment.PASS) {
        return treatment;
      }
    }
    return Treatment.PASS;
  }
}
