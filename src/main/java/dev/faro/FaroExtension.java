package dev.faro;

import dev.faro.comet.Comet;
import dev.faro.runtime.DriverRuntime;
import dev.faro.shim.Scala;
import dev.faro.sql.CheckSettings;
import dev.faro.sql.FitInputs;
import dev.faro.sql.exchange.PlanExchangeReads;
import dev.faro.sql.exchange.RemoveConversions;
import dev.faro.sql.exchange.ReplaceExchanges;
import dev.faro.sql.exchange.ReportFallbacks;
import dev.faro.sql.plan.MarkSubqueries;
import dev.faro.sql.plan.Rules;
import dev.faro.sql.runtimefilter.InsertRuntimeFilters;
import dev.faro.ui.Monitoring;
import dev.faro.util.Warnings;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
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
        inject(extensions);
        if (Comet.isIn(spark.orElseThrow().conf())) {
          extensions.injectCheckRule(FaroExtension::keepCometOn);
        }
      }
    }
    return BoxedUnit.UNIT;
  }

  private static void inject(SparkSessionExtensions extensions) {
    Warnings warnings = new Warnings();
    extensions.injectCheckRule(
        session -> new CheckSettings(session.sparkContext().conf(), warnings));
    // AQE settles whether a stage is columnar before columnar rules run, and without AQE only
    // columnar rules run. So the rule is needed in both places.
    extensions.injectQueryStagePrepRule(session -> claim(session.sparkContext(), warnings));
    extensions.injectPlannerStrategy(session -> new MarkSubqueries());
    extensions.injectQueryStagePrepRule(
        session -> new InsertRuntimeFilters(session.sparkContext()));
    extensions.injectColumnar(
        session ->
            Rules.aroundTransitions(
                claim(session.sparkContext(), warnings),
                new ReportFallbacks(session.sparkContext())));
    extensions.injectColumnar(
        session ->
            Rules.aroundTransitions(
                fitConsumers(session.sparkContext().conf()), new RemoveConversions()));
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

  private static Rule<SparkPlan> fitConsumers(SparkConf conf) {
    // Comet would put its own conversion to rows above Faro's batches, and one of those takes only
    // its vectors.
    return new PlanExchangeReads(conf, /* onlyRowsToSpark= */ Comet.isIn(conf));
  }

  private static Rule<SparkPlan> claim(SparkContext spark, Warnings warnings) {
    return Rules.inTurn(new ReplaceExchanges(spark, warnings), new FitInputs(spark.conf()));
  }
}
