package dev.faro.backend.celeborn.client;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Predicate;

/** Stops Celeborn's {@code LifecycleManager} so that it leaves no thread running. */
final class ManagerShutdown {
  private static final List<String> PARTS_WITH_POOLS =
      List.of("CommitManager", "ChangePartitionManager", "ReleasePartitionManager");

  private final ReflectiveCall rpcEnv;
  private final ReflectiveCall rpcPool;
  private final ReflectiveCall onStop;
  private final ReflectiveCall stop;

  ManagerShutdown(ClientClass manager) throws NoSuchMethodException {
    rpcEnv = manager.method("rpcEnv");
    rpcPool = manager.method("rpcSharedThreadPool");
    onStop = manager.method("onStop");
    stop = manager.method("stop");
  }

  /**
   * Calls {@code onStop} directly where it can. Celeborn would run it on a dispatcher thread, which
   * then waits forever for itself.
   */
  void run(Object manager) {
    if (!detachFromDispatcher(manager)) {
      stop.run(manager);
      return;
    }
    try {
      onStop.run(manager);
    } finally {
      ((ExecutorService) rpcPool.get(manager)).shutdownNow();
      stopPools(manager);
    }
  }

  private boolean detachFromDispatcher(Object manager) {
    boolean detached = false;
    for (Object dispatcher : fieldsOf(rpcEnv.get(manager), ofType(List.of("Dispatcher")))) {
      for (Object endpoints :
          fieldsOf(dispatcher, field -> field.getName().endsWith("endpoints"))) {
        if (endpoints instanceof Map<?, ?> byName) {
          byName.clear();
          detached = true;
        }
      }
    }
    return detached;
  }

  /** Celeborn neither stops these pools nor offers a way to. */
  private static void stopPools(Object manager) {
    for (Object part : fieldsOf(manager, ofType(PARTS_WITH_POOLS))) {
      fieldsOf(part, field -> ExecutorService.class.isAssignableFrom(field.getType()))
          .forEach(pool -> ((ExecutorService) pool).shutdownNow());
    }
  }

  private static Predicate<Field> ofType(List<String> simpleNames) {
    return field ->
        simpleNames.stream().anyMatch(name -> field.getType().getName().endsWith("." + name));
  }

  private static List<Object> fieldsOf(Object owner, Predicate<Field> wanted) {
    List<Object> values = new ArrayList<>();
    for (Field field : owner.getClass().getDeclaredFields()) {
      try {
        Object value = wanted.test(field) && field.trySetAccessible() ? field.get(owner) : null;
        if (value != null) {
          values.add(value);
        }
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
    return values;
  }
}
