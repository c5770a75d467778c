package dev.faro.shim;

import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.shuffle.ShuffleManager;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.storage.BlockManagerId;
import scala.Option;
import scala.Product2;

/** What is particular to Spark 3.5. */
public final class SparkLine {
  public static final String NAME = "3.5";
  public static final String SCALA = "2.12";

  private SparkLine() {}

  /** Whether executors load the application's jars before they build their shuffle manager. */
  public static boolean executorsCanLoadManager() {
    return false;
  }

  public static ShuffleManager shuffleManager(SparkEnv env) {
    return env.shuffleManager();
  }

  /** Whether Spark compares checksums of rows to find maps whose rerun gave other output. */
  public static boolean wantsRowChecksums(SQLConf session) {
    return false;
  }

  public static boolean isPipelined(ShuffleExchangeExec exchange) {
    return false;
  }

  public static MapStatus mapStatus(
      BlockManagerId location, long[] sizes, long attemptId, long rowChecksum) {
    return MapStatus$.MODULE$.apply(location, sizes, attemptId);
  }

  /** The dependency relies on row checksums only if {@link #wantsRowChecksums}. */
  public static <V> ShuffleDependency<Integer, V, V> dependency(
      RDD<Product2<Integer, V>> input,
      Partitioner partitioner,
      WriteProcessor processor,
      SQLConf session) {
    return new ShuffleDependency<Integer, V, V>(
        input,
        partitioner,
        SparkEnv.get().closureSerializer(),
        Option.empty(),
        Option.empty(),
        false,
        processor,
        Scala.tag(Integer.class),
        Scala.tag(Object.class),
        Scala.tag(Object.class));
  }
}
