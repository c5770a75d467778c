package dev.faro.sql;

import dev.faro.comet.Comet;
import dev.faro.sql.aggregate.ReplaceFinalAggregates;
import dev.faro.sql.aggregate.ReplaceSortAggregates;
import dev.faro.sql.aggregate.ShuffleCollectedValues;
import dev.faro.sql.aggregate.SortCollectedValues;
import dev.faro.sql.coalesce.CoalesceMapTasks;
import dev.faro.sql.exchange.PlanExchangeReads;
import dev.faro.sql.exchange.RemoveConversions;
import dev.faro.sql.exchange.ReplaceExchanges;
import dev.faro.sql.exchange.ReportFallbacks;
import dev.faro.sql.join.ReplaceSortMergeJoins;
import dev.faro.sql.join.RestoreSparksJoins;
import dev.faro.sql.partialaggregate.AllowSortBypass;
import dev.faro.sql.partialaggregate.BypassPartialAggregates;
import dev.faro.sql.plan.MarkSubqueries;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.Rules;
import dev.faro.sql.project.ReplaceProjections;
import dev.faro.sql.runtimefilter.InsertRuntimeFilters;
import dev.faro.sql.runtimefilter.NoteAdaptiveRuns;
import dev.faro.sql.select.SelectFromBatches;
import dev.faro.sql.sort.ReplaceSorts;
import dev.faro.sql.topk.FoldRanks;
import dev.faro.sql.topk.ReplaceGroupLimits;
import dev.faro.util.Warnings;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/** Lists all of Faro's planning rules, in the order in which Spark runs them. */
public final class FaroRules {
  private FaroRules() {}

  /** Registers the rules with a session's extensions. */
  public static void inject(SparkSessionExtensions extensions) {
    Warnings warnings = new Warnings();
    extensions.injectCheckRule(
        session -> new CheckSettings(session.sparkContext().conf(), warnings));
    extensions.injectPlannerStrategy(session -> new MarkSubqueries());
    extensions.injectQueryStagePrepRule(
        session -> beforeQueryStages(session.sparkContext(), warnings));
    extensions.injectColumnar(
        session ->
            Rules.aroundTransitions(
                beforeTransitions(session.sparkContext(), warnings),
                afterTransitions(session.sparkContext())));
  }

  /** AQE runs these on the whole query each time that it plans it. Without AQE they do not run. */
  private static Rule<SparkPlan> beforeQueryStages(SparkContext spark, Warnings warnings) {
    return Rules.inOrder(
        List.of(exchangesAndMapSides(spark, warnings), new InsertRuntimeFilters(spark)));
  }

  /** These run on each query stage as AQE creates it, or once on a query without AQE. */
  private static Rule<SparkPlan> beforeTransitions(SparkContext spark, Warnings warnings) {
    SparkConf conf = spark.conf();
    return Rules.inOrder(
        List.of(
            exchangesAndMapSides(spark, warnings),
            Rewrite.AGGREGATE.ofEachNode(conf, ReplaceFinalAggregates::replace),
            Rewrite.SORT_AGGREGATE.ofEachNode(conf, ReplaceSortAggregates::replace),
            Rewrite.TOP_K.ofEachNode(conf, ReplaceGroupLimits::replace),
            Rewrite.TOP_K.ofEachNode(conf, (node, settings) -> FoldRanks.replace(node)),
            Rewrite.SELECT.ofEachNode(conf, (node, settings) -> SelectFromBatches.replace(node)),
            Rewrite.SORT.ofEachNode(conf, (node, settings) -> SortCollectedValues.replace(node)),
            Rules.ofEachNode(
                conf,
                List.of(
                    Rewrite.SORT.of(SortExec.class, ReplaceSorts::replace),
                    Rewrite.JOIN.of(
                        SortMergeJoinExec.class,
                        (node, settings) ->
                            ReplaceSortMergeJoins.replace((SortMergeJoinExec) node)),
                    Rewrite.PROJECT.of(
                        ProjectExec.class,
                        (node, settings) -> ReplaceProjections.replace((ProjectExec) node)))),
            new RestoreSparksJoins(),
            // Comet would convert Faro's batches to rows with a node that takes only its own
            // vectors.
            new PlanExchangeReads(/* onlyRowsToSpark= */ Comet.isIn(conf))));
  }

  private static Rule<SparkPlan> afterTransitions(SparkContext spark) {
    return Rules.inOrder(
        List.of(new RemoveConversions(), new ReportFallbacks(spark), new NoteAdaptiveRuns()));
  }

  /**
   * These run in both phases. AQE fixes whether a stage is columnar before it runs the columnar
   * rules, and without AQE only the columnar rules run.
   */
  private static Rule<SparkPlan> exchangesAndMapSides(SparkContext spark, Warnings warnings) {
    return Rules.inOrder(
        List.of(
            new ReplaceExchanges(spark, warnings),
            new ShuffleCollectedValues(spark.conf()),
            new CoalesceMapTasks(spark.conf()),
            new BypassPartialAggregates(spark.conf()),
            new AllowSortBypass(spark.conf())));
  }
}
