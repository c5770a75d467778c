package dev.faro.backend.celeborn.client;

import dev.faro.shim.Scala;
import java.lang.reflect.InvocationTargetException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Calls one constructor or method of Celeborn's client, or reads one field, by reflection. It
 * throws whatever the client throws.
 */
record ReflectiveCall(ClassLoader loader, Target target) {
  /** A method's first argument is its receiver, as with a method handle. */
  interface Target {
    @Nullable Object invoke(Object[] arguments) throws ReflectiveOperationException;
  }

  void run(Object... arguments) {
    invoke(arguments);
  }

  Object get(Object... arguments) {
    return Objects.requireNonNull(invoke(arguments));
  }

  /** The client finds its own classes through the context loader, and its threads inherit it. */
  private @Nullable Object invoke(Object[] arguments) {
    Thread thread = Thread.currentThread();
    ClassLoader callers = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return target.invoke(arguments);
    } catch (InvocationTargetException e) {
      throw Scala.<RuntimeException>raise(e.getTargetException());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Celeborn's client cannot be called: " + e, e);
    } finally {
      thread.setContextClassLoader(callers);
    }
  }
}
