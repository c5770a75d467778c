package dev.faro.delivery.write;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.TaskContext;

/**
 * What ended tasks leave for the next ones of their stage, until the collector wants it. A large
 * array that G1 allocates may start a marking cycle, and one that is used again does not.
 */
public final class ReusableBuffers {
  private record Spare(int stageId, WeakReference<Object> held) {}

  private final List<Spare> spares = new ArrayList<>();

  public synchronized void leave(TaskContext task, Object held) {
    spares.add(new Spare(task.stageId(), new WeakReference<>(held)));
  }

  public synchronized <T> Optional<T> take(TaskContext task, Class<T> type) {
    spares.removeIf(spare -> spare.held.refersTo(null));
    Optional<Spare> found =
        spares.stream().filter(spare -> spare.stageId == task.stageId()).findAny();
    found.ifPresent(spares::remove);
    return found.map(spare -> spare.held.get()).map(type::cast);
  }
}
