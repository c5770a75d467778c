package dev.faro.util;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Creates collections of bounded size, so that a long-running application's memory does not grow.
 */
public final class BoundedCollections {
  private BoundedCollections() {}

  /**
   * Returns a map that evicts its oldest keys once it has more than {@code size}. It is not
   * thread-safe.
   */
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
