package dev.faro.exchange.write;

import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import scala.Enumeration;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * The map-side RDD of a Faro exchange, which hands the shuffle writer each partition's whole
 * iterator, with its partitioning logic, as one record.
 */
final class MapInputRdd<T> extends RDD<Product2<Integer, MapInput>> {
  private static final long serialVersionUID = 1L;

  interface Wrapper<T> extends Serializable {
    MapInput wrap(Iterator<T> input, int mapIndex);
  }

  private final RDD<T> input;
  private final boolean orderSensitive;
  private final Wrapper<T> wrapper;

  MapInputRdd(RDD<T> input, boolean orderSensitive, Wrapper<T> wrapper) {
    super(input, Scala.tag(Product2.class));
    this.input = input;
    this.orderSensitive = orderSensitive;
    this.wrapper = wrapper;
  }

  @Override
  public Partition[] getPartitions() {
    return input.partitions();
  }

  @Override
  public Iterator<Product2<Integer, MapInput>> compute(Partition partition, TaskContext task) {
    MapInput whole = wrapper.wrap(input.iterator(partition, task), partition.index());
    return Scala.<Product2<Integer, MapInput>>seq(List.of(new Tuple2<>(partition.index(), whole)))
        .iterator();
  }

  /**
   * Marks order-sensitive output as indeterminate if its input is unordered, so that Spark rolls
   * back the stages that have read it before running this stage again.
   */
  @Override
  public Enumeration.Value getOutputDeterministicLevel() {
    Enumeration.Value level = input.outputDeterministicLevel();
    return orderSensitive && level.equals(DeterministicLevel.UNORDERED())
        ? DeterministicLevel.INDETERMINATE()
        : level;
  }
}
