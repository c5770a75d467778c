package dev.faro;

import dev.faro.comet.Comet;
import dev.faro.runtime.DriverRuntime;
import dev.faro.shim.Scala;
import dev.faro.sql.FaroRules;
import dev.faro.ui.Monitoring;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Function1;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Adds Faro's planning rules to a session. {@link FaroShuffleManager} installs it, and without that
 * manager it does nothing.
 */
public final class FaroExtension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  /** A session builder keeps its extensions for each context that it starts. */
  private static final Set<SparkSessionExtensions> EXTENDED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** Spark calls this. */
  public FaroExtension() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    // The shuffle manager is built before the context, so this is the first chance.
    Optional<SparkContext> spark = Scala.optional(SparkContext$.MODULE$.getActive());
    if (spark.flatMap(DriverRuntime::of).isPresent()) {
      Monitoring.start(spark.orElseThrow());
      if (EXTENDED.add(extensions)) {
        FaroRules.inject(extensions);
        if (Comet.isIn(spark.orElseThrow().conf())) {
          extensions.injectCheckRule(FaroExtension::keepCometOn);
        }
      }
    }
    return BoxedUnit.UNIT;
  }

  /** A session builder's options, and {@code SET}, override what start-up has set. */
  private static Function1<LogicalPlan, BoxedUnit> keepCometOn(SparkSession session) {
    return plan -> {
      if (DriverRuntime.of(session.sparkContext()).isPresent()) {
        session.conf().set(Comet.OWN_SHUFFLE, false);
      }
      return BoxedUnit.UNIT;
    };
  }
}
