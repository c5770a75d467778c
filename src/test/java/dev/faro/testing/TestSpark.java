package dev.faro.testing;

import dev.faro.FaroShuffleManager;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/** A strict Faro application on loopback, whose tasks fail if they leak execution memory. */
public final class TestSpark implements AutoCloseable {
  private final Path directory;
  private final SparkSession session;

  private TestSpark(Path directory, SparkSession session) {
    this.directory = directory;
    this.session = session;
  }

  /** Later maps override earlier ones, and all override the defaults. */
  @SafeVarargs
  public static TestSpark start(Map<String, String>... settings) {
    Path directory = Directories.createTemporary("faro-test");
    SparkConf conf =
        new SparkConf()
            .setMaster("local[2]")
            .setAppName("faro-test")
            .set("spark.shuffle.manager", FaroShuffleManager.class.getName())
            .set("spark.faro.strict", "true")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.ui.enabled", "false")
            .set("spark.unsafe.exceptionOnMemoryLeak", "true")
            .set("spark.local.dir", directory.resolve("local").toString())
            .set("spark.sql.warehouse.dir", directory.resolve("warehouse").toString())
            .set("spark.sql.shuffle.partitions", "7")
            // Tests have little data, and would spend their time on compiling and on empty pages.
            .set("spark.sql.codegen.cache.maxEntries", "1000")
            .set("spark.buffer.pageSize", "256k")
            .set("spark.broadcast.blockSize", "64k");
    Map<String, String> all = new HashMap<>();
    for (Map<String, String> some : settings) {
      all.putAll(some);
    }
    all.forEach(conf::set);
    try {
      return new TestSpark(directory, SparkSession.builder().config(conf).getOrCreate());
    } catch (RuntimeException e) {
      Directories.deleteTree(directory);
      throw e;
    }
  }

  public SparkContext context() {
    return session.sparkContext();
  }

  /** A session of its own, with these settings. */
  public SparkSession session(Map<String, String> settings) {
    SparkSession fresh = session.newSession();
    settings.forEach((key, value) -> fresh.conf().set(key, value));
    return fresh;
  }

  public SparkSession session() {
    return session(Map.of());
  }

  /** A session whose exchanges are Spark's own, for reference answers. */
  public SparkSession stockSession() {
    return session(Map.of("spark.faro.enabled", "false"));
  }

  /** Deleted on close. Spark's shuffle files are under {@code local}. */
  public Path directory() {
    return directory;
  }

  /** How this application's id in Celeborn or Uniffle starts. */
  public String serviceAppPrefix() {
    return "faro-" + context().applicationId() + "-";
  }

  /** The execution memory that tasks still hold. */
  public long executionMemoryUsed() {
    return context().env().memoryManager().executionMemoryUsed();
  }

  @Override
  public void close() {
    session.stop();
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    Directories.deleteTree(directory);
  }
}
