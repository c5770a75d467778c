package dev.faro.sql.operator;

import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.RDD;
import scala.Function1;
import scala.collection.Iterator;

/** A Java lambda that Spark can send to tasks, to map one partition of an RDD. */
public interface PartitionFunction<A, B> extends Function1<Iterator<A>, Iterator<B>>, Serializable {
  /** Maps each partition, without the cost of Spark's closure cleaner. */
  static <A, B> RDD<B> map(RDD<A> input, Class<B> type, PartitionFunction<A, B> function) {
    return input.mapPartitionsInternal(function, false, Scala.tag(type));
  }

  /** A partition of one element. */
  static <B> Iterator<B> single(B element) {
    return Scala.<B>seq(List.of(element)).iterator();
  }
}
