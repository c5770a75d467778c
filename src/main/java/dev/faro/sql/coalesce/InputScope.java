package dev.faro.sql.coalesce;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Cleans up after one input partition of a coalesced map task, as Spark would at the end of a task.
 * Spark's operators leave completion listeners and memory consumers with the task, and both refer
 * to their buffers. Spark has no call to take them back, so this reads two private fields.
 */
final class InputScope {
  private static final Field LISTENERS = field(TaskContextImpl.class, "onCompleteCallbacks");
  private static final Field CONSUMERS = field(TaskMemoryManager.class, "consumers");

  private final TaskContext task;
  private final List<TaskCompletionListener> listeners;
  private final int earlierListeners;

  /** Must be called before the input is opened. */
  InputScope(TaskContext task) {
    this.task = task;
    this.listeners = read(LISTENERS, task);
    this.earlierListeners = listeners.size();
  }

  /** Throws on the driver, where the query can still run uncoalesced, if a field is missing. */
  static void requireFields() {
    Objects.requireNonNull(LISTENERS, "TaskContextImpl has no field onCompleteCallbacks");
    Objects.requireNonNull(CONSUMERS, "TaskMemoryManager has no field consumers");
  }

  /** Must be called once the input has given its last row. */
  void end() {
    for (int i = listeners.size() - 1; i >= earlierListeners; i--) {
      // Any other listener may belong to the map's output, which is still open.
      if (listeners.get(i).getClass().getName().startsWith("org.apache.spark.")) {
        listeners.remove(i).onTaskCompletion(task);
      }
    }
    TaskMemoryManager memory = task.taskMemoryManager();
    synchronized (memory) {
      // A consumer is registered again whenever it asks for memory.
      InputScope.<Collection<MemoryConsumer>>read(CONSUMERS, memory)
          .removeIf(consumer -> consumer.getUsed() == 0);
    }
  }

  private static Field field(Class<?> owner, String name) {
    return FieldUtils.getDeclaredField(owner, name, true);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T read(Field field, Object owner) {
    try {
      return (T) field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
