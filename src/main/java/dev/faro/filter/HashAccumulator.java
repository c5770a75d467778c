package dev.faro.filter;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.util.AccumulatorV2;

/** Brings each map's hashes to the driver with its result, so that a filter costs no job. */
final class HashAccumulator extends AccumulatorV2<int[], Integer> {
  private static final long serialVersionUID = 1L;

  private final int maxKeys;
  private final transient Runnable onOverflow;
  private final HashMap<Integer, int[]> byMap = new HashMap<>();
  private int keys;
  private boolean overflowed;

  HashAccumulator(int maxKeys, Runnable onOverflow) {
    this.maxKeys = maxKeys;
    this.onOverflow = onOverflow;
  }

  /** In a task, which may run several inputs. */
  @Override
  public synchronized void add(int[] hashes) {
    byMap.merge(TaskContext.getPartitionId(), hashes, ArrayUtils::addAll);
    keys += hashes.length;
  }

  synchronized void overflow() {
    overflowed = true;
    byMap.clear();
  }

  /** Gives up the hashes, if it has those of so many maps. It takes no more. */
  synchronized Optional<List<int[]>> take(int maps) {
    Optional<List<int[]>> all =
        overflowed || byMap.size() != maps
            ? Optional.empty()
            : Optional.of(List.copyOf(byMap.values()));
    overflow();
    return all;
  }

  /** A map that reports twice only adds keys that are there already. */
  @Override
  public synchronized void merge(AccumulatorV2<int[], Integer> other) {
    HashAccumulator task = (HashAccumulator) other;
    if (overflowed) {
      return;
    }
    task.byMap.forEach((map, hashes) -> byMap.merge(map, hashes, ArrayUtils::addAll));
    keys += task.keys;
    if (task.overflowed || keys > maxKeys) {
      overflow();
      onOverflow.run();
    }
  }

  @Override
  public synchronized boolean isZero() {
    return byMap.isEmpty() && !overflowed;
  }

  @Override
  public HashAccumulator copyAndReset() {
    return new HashAccumulator(maxKeys, onOverflow);
  }

  @Override
  public HashAccumulator copy() {
    HashAccumulator copy = copyAndReset();
    copy.merge(this);
    return copy;
  }

  @Override
  public synchronized void reset() {
    byMap.clear();
    keys = 0;
    overflowed = false;
  }

  @Override
  public synchronized Integer value() {
    return keys;
  }

  /** A heartbeat may send it while its task adds. */
  private synchronized void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
  }
}
