package dev.faro.comet;

import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.FaroExchanges;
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
 * A rule that makes Comet convert the operators above Faro's exchanges to native ones. Comet
 * converts only operators whose input it recognizes, so each exchange is wrapped in Comet's
 * placeholder node while Comet's rule runs.
 *
 * <p>Comet then runs its rule again by itself, and that run is needed. A placeholder hides a native
 * partial aggregate whose final aggregate stayed with Spark, and the second run gives that partial
 * aggregate back to Spark.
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
    RemoveInheritedLogicalLinks.markUnlinked(plan);
    Set<ExchangeDecision> excluded = Collections.newSetFromMap(new IdentityHashMap<>());
    SparkPlan converted = convert(plan, excluded);
    if (converted == plan
        || Settings.COMET_TRUSTS_TEXT.from(SessionSettings.of(SQLConf.get(), conf))) {
      return converted;
    }
    // Only after the conversion is it known which scans are Comet's, and so which strings are valid
    // UTF-8.
    for (SparkPlan node : Scala.list(converted.collect(Scala.total(each -> each)))) {
      FaroExchanges.exchangeReadBy(node)
          .filter(UnvalidatedStrings::mayPassThrough)
          .ifPresent(exchange -> excluded.add(exchange.decision()));
    }
    return excluded.isEmpty() ? converted : convert(plan, excluded);
  }

  private SparkPlan convert(SparkPlan plan, Set<ExchangeDecision> excluded) {
    SparkPlan wrapped =
        plan.transformUp(
            Scala.total(
                node ->
                    node instanceof CometPlan || FaroExchanges.readsExchange(node)
                        ? node
                        : node.mapChildren(input -> wrapInPlaceholder(input, excluded))));
    if (!wrapped.exists(CometSinkPlaceHolder.class::isInstance)) {
      return plan;
    }
    // Comet removes the placeholders only from a plan that it converts, so remove any that remain.
    return comet
        .apply(wrapped)
        .transformUp(
            Scala.total(node -> node instanceof CometSinkPlaceHolder held ? held.child() : node));
  }

  private static SparkPlan wrapInPlaceholder(SparkPlan input, Set<ExchangeDecision> excluded) {
    if (FaroExchanges.exchangeReadBy(input)
            .filter(exchange -> !excluded.contains(exchange.decision()))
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
