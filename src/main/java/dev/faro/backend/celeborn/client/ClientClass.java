package dev.faro.backend.celeborn.client;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;

/** Looks up the public constructors, methods and fields of one class of Celeborn's client. */
record ClientClass(ClassLoader loader, Class<?> type) {
  static ClientClass find(ClassLoader loader, String name) throws ClassNotFoundException {
    return new ClientClass(loader, Class.forName("org.apache.celeborn." + name, false, loader));
  }

  ReflectiveCall constructor(Class<?>... parameters) throws NoSuchMethodException {
    Constructor<?> constructor = type.getConstructor(parameters);
    return new ReflectiveCall(loader, constructor::newInstance);
  }

  ReflectiveCall method(String name, Class<?>... parameters) throws NoSuchMethodException {
    Method method = type.getMethod(name, parameters);
    return new ReflectiveCall(
        loader, all -> method.invoke(all[0], Arrays.copyOfRange(all, 1, all.length)));
  }

  ReflectiveCall staticMethod(String name, Class<?>... parameters) throws NoSuchMethodException {
    Method method = type.getMethod(name, parameters);
    return new ReflectiveCall(loader, arguments -> method.invoke(null, arguments));
  }

  ReflectiveCall field(String name) throws NoSuchFieldException {
    Field field = type.getField(name);
    return new ReflectiveCall(loader, receiver -> field.get(receiver[0]));
  }

  /** Looks up a method that only some client versions have. */
  Optional<ReflectiveCall> methodIfAny(String name, Class<?>... parameters) {
    try {
      return Optional.of(method(name, parameters));
    } catch (NoSuchMethodException absent) {
      return Optional.empty();
    }
  }
}
