package dev.faro.tools.suites;

import java.util.List;
import java.util.stream.Stream;

/** One of Spark's own ScalaTest suites. */
record Suite(String className) {
  /** Core's abstract ShuffleSuite, in the subclass that leaves the shuffle manager unset. */
  static final Suite CORE_SHUFFLE = new Suite("org.apache.spark.ShuffleNettySuite");

  /** The longest come last, so that a run cut short has covered the most. */
  static final List<Suite> DEFAULTS =
      Stream.of(
              sql(
                  "execution.ExchangeSuite",
                  "DataFrameJoinSuite",
                  "execution.joins.ExistenceJoinSuite",
                  "execution.joins.InnerJoinSuite",
                  "execution.joins.OuterJoinSuite",
                  "DatasetSuite",
                  "DataFrameSuite",
                  "SQLQuerySuite",
                  "execution.adaptive.AdaptiveQueryExecSuite",
                  "execution.CoalesceShufflePartitionsSuite",
                  "execution.ReuseExchangeAndSubquerySuite",
                  "DataFrameWindowFunctionsSuite",
                  "DataFrameWindowFramesSuite",
                  "DataFrameSetOperationsSuite",
                  "DataFramePivotSuite",
                  "DatasetAggregatorSuite",
                  "DatasetPrimitiveSuite",
                  "UserDefinedTypeSuite",
                  "TypedImperativeAggregateSuite",
                  "ApproximatePercentileQuerySuite",
                  "execution.SQLWindowFunctionSuite",
                  "DataFrameTimeWindowingSuite",
                  "DataFrameSelfJoinSuite",
                  "UDFSuite",
                  "SubquerySuite",
                  "DataFrameAggregateSuite",
                  "JoinSuite",
                  "DynamicPartitionPruningV1SuiteAEOn",
                  "sources.BucketedReadWithoutHiveSupportSuite",
                  "execution.SortSuite",
                  "streaming.StreamingDeduplicationSuite",
                  "streaming.StreamingAggregationSuite",
                  "streaming.StreamingInnerJoinSuite"),
              Stream.of(CORE_SHUFFLE),
              sql("SQLQueryTestSuite"))
          .flatMap(suites -> suites)
          .toList();

  String name() {
    return className.substring(className.lastIndexOf('.') + 1);
  }

  private static Stream<Suite> sql(String... names) {
    return Stream.of(names).map(name -> new Suite("org.apache.spark.sql." + name));
  }
}
