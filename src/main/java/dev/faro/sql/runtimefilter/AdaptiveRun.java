package dev.faro.sql.runtimefilter;

import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether AQE is still running a plan, which it does while holding that plan's lock. Spark
 * gives no other sign: AQE drops a stage without cancelling it, a cancelled job group does not
 * reach a stage that has no job yet, and a plan may outlive the execution id of its thread.
 */
final class AdaptiveRun {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final int lock;
  private volatile long thread;

  private AdaptiveRun(int lock, long thread) {
    this.lock = lock;
    this.thread = thread;
  }

  /** The innermost plan that AQE is running on the calling thread, if the JVM reports it. */
  static Optional<AdaptiveRun> ofThisThread() {
    if (!THREADS.isObjectMonitorUsageSupported()) {
      return Optional.empty();
    }
    long thread = Thread.currentThread().getId();
    return planLocksOf(infoOf(thread)).findFirst().map(lock -> new AdaptiveRun(lock, thread));
  }

  /** Whether AQE has finished with the plan, has failed or was interrupted. */
  boolean hasEnded() {
    if (holdsLock(infoOf(thread))) {
      return false;
    }
    // After a failure, another thread may have taken the plan up again.
    Optional<ThreadInfo> holder =
        Stream.of(THREADS.dumpAllThreads(true, false)).filter(this::holdsLock).findAny();
    holder.ifPresent(other -> thread = other.getThreadId());
    return holder.isEmpty();
  }

  private boolean holdsLock(@Nullable ThreadInfo info) {
    return planLocksOf(info).anyMatch(held -> held == lock);
  }

  private static @Nullable ThreadInfo infoOf(long thread) {
    return THREADS.getThreadInfo(new long[] {thread}, true, false)[0];
  }

  /** Their identity hash codes, innermost first. */
  private static Stream<Integer> planLocksOf(@Nullable ThreadInfo info) {
    return Stream.ofNullable(info)
        .flatMap(alive -> Stream.of(alive.getLockedMonitors()))
        .filter(AdaptiveRun::isPlanLock)
        .map(MonitorInfo::getIdentityHashCode);
  }

  private static boolean isPlanLock(MonitorInfo monitor) {
    StackTraceElement frame = monitor.getLockedStackFrame();
    return frame != null
        && frame.getClassName().equals(AdaptiveSparkPlanExec.class.getName())
        && monitor.getClassName().equals(Object.class.getName());
  }
}
