package dev.faro.sql.operator;

import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ZippedPartitionsRDD2;
import scala.Function1;
import scala.Function2;
import scala.collection.Iterator;

/** A Java lambda that Spark can send to tasks, to map one partition of an RDD. */
public interface PartitionFunction<A, B> extends Function1<Iterator<A>, Iterator<B>>, Serializable {
  /** Maps each partition, without the cost of Spark's closure cleaner. */
  static <A, B> RDD<B> map(RDD<A> input, Class<B> type, PartitionFunction<A, B> function) {
    return input.mapPartitionsInternal(function, false, Scala.tag(type));
  }

  /** Gives, in each partition, the elements of the first RDD and then those of the second. */
  static <A> RDD<A> inTurn(RDD<A> first, RDD<A> second) {
    return new ZippedPartitionsRDD2<>(
        first.context(),
        (Function2<Iterator<A>, Iterator<A>, Iterator<A>> & Serializable)
            (left, right) -> left.$plus$plus(() -> right),
        first,
        second,
        false,
        first.elementClassTag(),
        first.elementClassTag(),
        first.elementClassTag());
  }

  /** A partition of one element. */
  static <B> Iterator<B> single(B element) {
    return Scala.<B>seq(List.of(element)).iterator();
  }
}
