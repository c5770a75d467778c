package dev.faro.testing;

import dev.faro.delivery.DeliverySpec;
import dev.faro.opaque.OpaqueHandle;
import dev.faro.shim.Scala;
import dev.faro.testing.faults.Fields;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.Dependency;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;

/** An application's shuffles. */
public final class Shuffles {
  private Shuffles() {}

  /** The backend of each shuffle in an RDD's lineage that goes as opaque frames. */
  public static List<String> opaqueBackends(RDD<?> rdd) {
    return below(rdd).stream()
        .map(ShuffleDependency::shuffleHandle)
        .filter(OpaqueHandle.class::isInstance)
        .map(handle -> ((DeliverySpec) Fields.read(handle, "spec")).backend())
        .toList();
  }

  /** The shuffles in an RDD's lineage, nearest first. */
  public static List<ShuffleDependency<?, ?, ?>> below(RDD<?> rdd) {
    Set<ShuffleDependency<?, ?, ?>> found = new LinkedHashSet<>();
    for (Dependency<?> dependency : Scala.list(rdd.dependencies())) {
      if (dependency instanceof ShuffleDependency<?, ?, ?> shuffle) {
        found.add(shuffle);
      }
      found.addAll(below(dependency.rdd()));
    }
    return List.copyOf(found);
  }

  /** Does now, and waits for, what Spark would do once it had collected them. */
  public static void cleanAll(SparkContext spark) {
    var tracker = (MapOutputTrackerMaster) spark.env().mapOutputTracker();
    for (Object shuffleId : Scala.list(tracker.shuffleStatuses().keySet())) {
      spark.cleaner().get().doCleanupShuffle((Integer) shuffleId, /* blocking= */ true);
    }
  }
}
