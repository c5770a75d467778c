package dev.faro.sql.runtimefilter;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.function.BiConsumer;
import org.apache.spark.TaskContext;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/**
 * An accumulator that brings each map task's key hashes to the driver with the task's result, so
 * that a runtime filter needs no job of its own. The driver's copy keeps nothing, and passes each
 * report on with its map's index.
 */
final class KeyAccumulator extends AccumulatorV2<KeySet.Report, Boolean> {
  private static final long serialVersionUID = 1L;

  private final transient BiConsumer<Integer, KeySet.Report> receiver;
  private KeySet.@Nullable Report report;
  private int map;

  KeyAccumulator(BiConsumer<Integer, KeySet.Report> receiver) {
    this.receiver = receiver;
  }

  /** A task calls this once, as it ends. */
  @Override
  public synchronized void add(KeySet.Report keys) {
    report = keys;
    map = TaskContext.getPartitionId();
  }

  /** Empties the task's copy, which Spark keeps until its listeners have seen the task end. */
  @Override
  public void merge(AccumulatorV2<KeySet.Report, Boolean> other) {
    KeyAccumulator task = (KeyAccumulator) other;
    KeySet.Report keys = task.report;
    task.reset();
    if (keys != null) {
      receiver.accept(task.map, keys);
    }
  }

  @Override
  public synchronized boolean isZero() {
    return report == null;
  }

  @Override
  public synchronized KeyAccumulator copy() {
    KeyAccumulator copy = new KeyAccumulator(receiver);
    copy.report = report;
    copy.map = map;
    return copy;
  }

  @Override
  public synchronized void reset() {
    report = null;
  }

  @Override
  public Boolean value() {
    return !isZero();
  }

  /** A heartbeat may send it while its task adds. */
  private synchronized void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
  }
}
