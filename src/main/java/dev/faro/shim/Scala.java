package dev.faro.shim;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.api.python.PythonUtils;
import scala.Option;
import scala.PartialFunction;
import scala.collection.JavaConverters;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;
import scala.runtime.AbstractPartialFunction;

/**
 * Converts between Java's and Scala's types in ways that compile against both Scala 2.12 and 2.13.
 */
@SuppressWarnings("deprecation") // What replaces JavaConverters in 2.13 does not exist in 2.12.
public final class Scala {
  private Scala() {}

  /**
   * Returns a Scala list, which is a {@code Seq} in both 2.12 and 2.13, though that name means
   * different types in them.
   */
  public static <T> scala.collection.immutable.List<T> seq(List<? extends T> items) {
    return JavaConverters.asScalaBuffer(Collections.<T>unmodifiableList(items)).toList();
  }

  /** Returns a mutable copy. */
  public static <T> List<T> list(scala.collection.Iterable<T> items) {
    return new ArrayList<>(JavaConverters.asJavaCollection(items));
  }

  public static <T> Optional<T> optional(Option<T> value) {
    return value.isDefined() ? Optional.of(value.get()) : Optional.empty();
  }

  public static <T> Iterator<T> javaIterator(scala.collection.Iterator<T> items) {
    return JavaConverters.asJavaIterator(items);
  }

  public static <T> scala.collection.Iterator<T> scalaIterator(Iterator<T> items) {
    return JavaConverters.asScalaIterator(items);
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    return PythonUtils.toScalaMap(entries);
  }

  public static <T> ClassTag<T> tag(Class<?> type) {
    return ClassTag$.MODULE$.apply(type);
  }

  public static <T> PartialFunction<T, T> total(UnaryOperator<T> function) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(T value) {
        return true;
      }

      @Override
      public T apply(T value) {
        return function.apply(value);
      }
    };
  }

  /** Throws a checked exception through an interface written in Scala, which declares none. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException raise(Throwable failure) throws E {
    throw (E) failure;
  }
}
