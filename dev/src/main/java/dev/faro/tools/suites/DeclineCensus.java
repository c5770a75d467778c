package dev.faro.tools.suites;

import dev.faro.config.FallbackReason;
import dev.faro.sql.exchange.ReplaceExchanges;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** A session extension that counts the exchanges Faro declined, and changes no plan. */
public final class DeclineCensus extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  private static final TreeNodeTag<Boolean> COUNTED = new TreeNodeTag<>("faro.suites.counted");

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              // Runs after every rule that could claim or decline.
              @Override
              public Rule<SparkPlan> postColumnarTransitions() {
                return new Count();
              }
            });
    return BoxedUnit.UNIT;
  }

  private static final class Count extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan node) {
      Option<FallbackReason> reason = node.getTagValue(ReplaceExchanges.DECLINED);
      if (reason.isDefined() && node.getTagValue(COUNTED).isEmpty()) {
        node.setTagValue(COUNTED, true);
        ShuffleCensus.countDeclined(reason.get().detail());
      }
      node.children().foreach(this::apply);
      return node;
    }
  }
}
