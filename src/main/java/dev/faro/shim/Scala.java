package dev.faro.shim;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import scala.PartialFunction;
import scala.Tuple2;
import scala.collection.AbstractIterator;
import scala.collection.immutable.List$;
import scala.collection.immutable.Map$;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;
import scala.runtime.AbstractPartialFunction;

/** Conversions that compile against both Scala 2.12 and 2.13. */
public final class Scala {
  private Scala() {}

  /** A Scala list is a {@code Seq} under either version's meaning of that name. */
  public static <T> scala.collection.immutable.List<T> seq(List<? extends T> items) {
    scala.collection.immutable.List<T> list = List$.MODULE$.empty();
    for (int i = items.size() - 1; i >= 0; i--) {
      list = new scala.collection.immutable.$colon$colon<>(items.get(i), list);
    }
    return list;
  }

  public static <T> List<T> list(scala.collection.Iterable<T> items) {
    List<T> list = new ArrayList<>();
    for (scala.collection.Iterator<T> rest = items.iterator(); rest.hasNext(); ) {
      list.add(rest.next());
    }
    return list;
  }

  public static <T> Iterator<T> javaIterator(scala.collection.Iterator<T> items) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return items.hasNext();
      }

      @Override
      public T next() {
        return items.next();
      }
    };
  }

  public static <T> scala.collection.Iterator<T> scalaIterator(Iterator<T> items) {
    return new AbstractIterator<>() {
      @Override
      public boolean hasNext() {
        return items.hasNext();
      }

      @Override
      public T next() {
        return items.next();
      }
    };
  }

  @SuppressWarnings("unchecked") // In 2.13 the result is declared by an erased type parameter.
  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    scala.collection.immutable.Map<K, V> map = Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : entries.entrySet()) {
      Object larger = map.$plus(new Tuple2<>(entry.getKey(), entry.getValue()));
      map = (scala.collection.immutable.Map<K, V>) larger;
    }
    return map;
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
