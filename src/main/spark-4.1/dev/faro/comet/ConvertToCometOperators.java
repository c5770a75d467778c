package dev.faro.comet;

import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.sql.exchange.PlanExchangeReads;
import dev.faro.sql.plan.SessionSettings;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.comet.rules.CometRule;
import org.apache.comet.serde.OperatorOuterClass.Operator;
import org.apache.comet.serde.operator.CometExchangeSink$;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.comet.CometPlan;
import org.apache.spark.sql.comet.CometSinkPlaceHolder;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.ExchangeDecision;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Has Comet convert the operators above Faro's exchanges, which it does only above a placeholder.
 *
 * <p>Comet's own run of its rule comes next, and is needed. A placeholder hides a native partial
 * aggregate whose final one stayed with Spark, and that run gives it back to Spark.
 */
final class ConvertToCometOperators extends Rule<SparkPlan> {
  private final CometRule comet;
  private final SparkConf conf;

  ConvertToCometOperators(CometRule comet, SparkConf conf) {
    this.comet = comet;
    this.conf = conf;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    RemoveInheritedLogicalLinks.note(plan);
    Set<ExchangeDecision> withheld = Collections.newSetFromMap(new IdentityHashMap<>());
    SparkPlan converted = convert(plan, withheld);
    if (converted == plan
        || Settings.COMET_TRUSTS_TEXT.from(SessionSettings.of(SQLConf.get(), conf))) {
      return converted;
    }
    // Only now is it known which scans are Comet's.
    for (SparkPlan node : Scala.list(converted.collect(Scala.total(each -> each)))) {
      PlanExchangeReads.exchangeReadBy(node)
          .filter(UnvalidatedStrings::mayCross)
          .ifPresent(exchange -> withheld.add(exchange.decision()));
    }
    return withheld.isEmpty() ? converted : convert(plan, withheld);
  }

  private SparkPlan convert(SparkPlan plan, Set<ExchangeDecision> withheld) {
    SparkPlan offered =
        plan.transformUp(
            Scala.total(
                node ->
                    node instanceof CometPlan || PlanExchangeReads.readsExchange(node)
                        ? node
                        : node.mapChildren(input -> offer(input, withheld))));
    if (!offered.exists(CometSinkPlaceHolder.class::isInstance)) {
      return plan;
    }
    // Comet removes them only from a plan that it acts on.
    return comet
        .apply(offered)
        .transformUp(
            Scala.total(node -> node instanceof CometSinkPlaceHolder held ? held.child() : node));
  }

  private static SparkPlan offer(SparkPlan input, Set<ExchangeDecision> withheld) {
    if (PlanExchangeReads.exchangeReadBy(input)
            .filter(exchange -> !withheld.contains(exchange.decision()))
            .isEmpty()
        || !SharedTypes.includeAll(input.schema())) {
      return input;
    }
    Option<Operator> scan =
        CometExchangeSink$.MODULE$.convert(
            input, Operator.newBuilder().setPlanId(input.id()), Scala.seq(List.of()));
    return scan.isDefined() ? new CometSinkPlaceHolder(scan.get(), input, input) : input;
  }
}
