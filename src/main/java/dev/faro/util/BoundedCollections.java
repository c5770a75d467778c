package dev.faro.util;

import java.util.LinkedHashMap;
import java.util.Map;

/** Memory that does not grow with an application's age. */
public final class BoundedCollections {
  private BoundedCollections() {}

  /** A map that forgets its oldest keys. Not thread-safe. */
  public static <K, V> Map<K, V> map(int size) {
    return new LinkedHashMap<>() {
      private static final long serialVersionUID = 1L;

      @Override
      protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > size;
      }
    };
  }
}
