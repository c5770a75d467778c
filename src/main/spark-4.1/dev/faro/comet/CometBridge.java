package dev.faro.comet;

import dev.faro.sql.exchange.ReplaceExchanges;
import dev.faro.sql.plan.Rules;
import dev.faro.util.Warnings;
import java.util.List;
import org.apache.comet.CometSparkSessionExtensions;
import org.apache.comet.rules.CometRule;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * The session extension that runs Faro's rules before and after Comet's, so that Comet's native
 * operators can use Faro's exchanges.
 */
public final class CometBridge extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  /** Spark calls this constructor by reflection. */
  public CometBridge() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Warnings warnings = new Warnings();
    extensions.injectQueryStagePrepRule(session -> convert(session, warnings, true));
    extensions.injectColumnar(
        session ->
            Rules.aroundTransitions(
                convert(session, warnings, false), new InsertCometTransitions()));
    // Comet adds its rules only once, however often its extension is applied.
    new CometSparkSessionExtensions().apply(extensions);
    extensions.injectQueryStagePrepRule(session -> new RemoveInheritedLogicalLinks());
    return BoxedUnit.UNIT;
  }

  private static Rule<SparkPlan> convert(
      SparkSession session, Warnings warnings, boolean preparesStages) {
    return Rules.inOrder(
        List.of(
            new ReplaceExchanges(session.sparkContext(), warnings),
            new ConvertToCometOperators(
                new CometRule(session, preparesStages), session.sparkContext().conf())));
  }
}
