package dev.faro.testing.faults;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;

/** Reads private state, for leaks that nothing public would show. */
public final class Fields {
  private Fields() {}

  /** Follows a chain of field names. */
  public static Object read(Object root, String... path) {
    Object value = root;
    for (String name : path) {
      value = valueOf(named(name, value), value);
    }
    return value;
  }

  public static void write(Object owner, String name, Object value) {
    try {
      FieldUtils.writeField(named(name, owner), owner, value, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The size of each map and collection that an object holds, by field. */
  public static Map<String, Integer> sizes(Object owner) {
    Map<String, Integer> sizes = new TreeMap<>();
    for (Field field : fieldsOf(owner).toList()) {
      Object value = valueOf(field, owner);
      String name = owner.getClass().getSimpleName() + "." + field.getName();
      if (value instanceof Map<?, ?> map) {
        sizes.put(name, map.size());
      } else if (value instanceof Collection<?> items) {
        sizes.put(name, items.size());
      }
    }
    return sizes;
  }

  private static Field named(String name, Object owner) {
    return fieldsOf(owner)
        .filter(field -> field.getName().endsWith("$$" + name) || field.getName().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError(owner.getClass() + " has no field " + name));
  }

  private static Stream<Field> fieldsOf(Object owner) {
    return Stream.<Class<?>>iterate(owner.getClass(), Objects::nonNull, Class::getSuperclass)
        .flatMap(type -> Arrays.stream(type.getDeclaredFields()));
  }

  private static Object valueOf(Field field, Object owner) {
    try {
      field.setAccessible(true);
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
