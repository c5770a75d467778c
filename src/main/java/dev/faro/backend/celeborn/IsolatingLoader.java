package dev.faro.backend.celeborn;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * This class loader gives Celeborn's client its own Scala library, so that the client may be built
 * for another Scala version than Spark. Logging, Hadoop and the compression libraries still come
 * from Spark.
 */
final class IsolatingLoader extends URLClassLoader {
  private static final List<String> ISOLATED_PACKAGES = List.of("scala.", "org.apache.celeborn.");

  static {
    registerAsParallelCapable();
  }

  IsolatingLoader(List<URL> jars) {
    super("faro-celeborn", jars.toArray(URL[]::new), IsolatingLoader.class.getClassLoader());
  }

  /** Never loads a Scala or Celeborn class from the parent, which would mix two versions. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (ISOLATED_PACKAGES.stream().noneMatch(name::startsWith)) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    URL own = findResource(name);
    return own != null ? own : super.getResource(name);
  }

  /** Hides the native libraries and service lists of another client on the class path. */
  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    Enumeration<URL> own = findResources(name);
    return own.hasMoreElements() ? own : super.getResources(name);
  }
}
