package dev.faro.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.shim.SparkLine;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import org.apache.spark.package$;

/**
 * The test jar of Spark SQL, which has the TPC queries and the TPC-DS schema. It stays off the
 * class path, where it would register its test extensions and data sources with every session.
 */
public final class SparkTestJar implements AutoCloseable {
  private final URLClassLoader loader;

  private SparkTestJar(URL jar) {
    loader = new URLClassLoader(new URL[] {jar}, SparkTestJar.class.getClassLoader());
  }

  /** Opens the jar of the running Spark, and fetches it on first use. */
  public static SparkTestJar open(Tool tool) throws IOException {
    String coordinates =
        "org.apache.spark:spark-sql_%s:%s:jar:tests"
            .formatted(SparkLine.SCALA, package$.MODULE$.SPARK_VERSION());
    return new SparkTestJar(MavenJars.fetch(tool, coordinates).toUri().toURL());
  }

  public String text(String resource) throws IOException {
    try (InputStream content = loader.getResourceAsStream(resource)) {
      if (content == null) {
        throw missing(resource);
      }
      return new String(content.readAllBytes(), UTF_8);
    }
  }

  public Class<?> load(String className) {
    try {
      return loader.loadClass(className);
    } catch (ClassNotFoundException e) {
      throw missing(className);
    }
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }

  private ToolException missing(String name) {
    return ToolException.failed(
        "%s is not in %s; delete that jar to fetch it again"
            .formatted(name, loader.getURLs()[0].getPath()));
  }
}
