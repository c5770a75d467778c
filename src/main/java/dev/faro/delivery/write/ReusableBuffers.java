package dev.faro.delivery.write;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.TaskContext;

/**
 * Lets a map task reuse the buffers of a finished task of the same stage, unless they have been
 * garbage-collected. Each humongous array that G1 allocates may start a marking cycle, and reuse
 * avoids that.
 */
public final class ReusableBuffers {
  private record Entry(int stageId, WeakReference<Object> held) {}

  private final List<Entry> entries = new ArrayList<>();

  public synchronized void leave(TaskContext task, Object held) {
    entries.add(new Entry(task.stageId(), new WeakReference<>(held)));
  }

  public synchronized <T> Optional<T> take(TaskContext task, Class<T> type) {
    entries.removeIf(entry -> entry.held.refersTo(null));
    Optional<Entry> found =
        entries.stream().filter(entry -> entry.stageId == task.stageId()).findAny();
    found.ifPresent(entries::remove);
    return found.map(entry -> entry.held.get()).map(type::cast);
  }
}
