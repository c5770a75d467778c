package dev.faro.api;

import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;

/**
 * The function that a native engine supplies as the body of a map task, which turns the task's
 * input into Arrow batches.
 */
@FunctionalInterface
public interface ArrowProducer<T> extends Serializable {
  /**
   * Pushes the whole output of one map task. The output is committed if this returns, and discarded
   * if this throws or any push failed. Every thread that pushes must therefore finish before this
   * returns.
   */
  void produce(Iterator<T> input, ArrowPusher pusher) throws IOException;
}
