package dev.faro.differential;

/** Draws cases: settings, tables and a query. A seed gives the same case on the same Spark line. */
final class Generator {
  /** Neighbouring seeds share their tables, which take longer to make than a query takes to run. */
  private static final int QUERIES_PER_CATALOG = 50;

  static final SettingOdds SETTINGS =
      SettingOdds.of(
          """
      100 spark.sql.shuffle.partitions 1 2 2 2 3 3
      45 spark.sql.adaptive.enabled false
      80 spark.sql.autoBroadcastJoinThreshold -1
      20 spark.sql.adaptive.autoBroadcastJoinThreshold 1k 1m
      50 spark.sql.adaptive.coalescePartitions.enabled false
      35 spark.sql.adaptive.advisoryPartitionSizeInBytes 64 1k
      50 spark.sql.adaptive.coalescePartitions.minPartitionSize 1
      50 spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes 1
      50 spark.sql.adaptive.skewJoin.skewedPartitionFactor 1
      20 spark.sql.adaptive.forceOptimizeSkewedJoin true
      20 spark.sql.adaptive.localShuffleReader.enabled false
      10 spark.sql.exchange.reuse false
      30 spark.sql.execution.sortBeforeRepartition false
      20 spark.sql.execution.topKSortFallbackThreshold 1
      10 spark.sql.codegen.wholeStage false
      5 spark.sql.codegen.factoryMode NO_CODEGEN
      5 spark.sql.codegen.maxFields 2
      20 spark.sql.ansi.enabled true false
      15 spark.sql.parquet.enableVectorizedReader false
      15 spark.sql.parquet.enableNestedColumnVectorizedReader false
      50 spark.sql.parquet.columnarReaderBatchSize 1 7 64
      15 spark.sql.orc.enableVectorizedReader false
      15 spark.sql.orc.enableNestedColumnVectorizedReader false
      50 spark.sql.orc.columnarReaderBatchSize 1 7 64
      15 spark.sql.inMemoryColumnarStorage.enableVectorizedReader false
      20 spark.sql.columnVector.offheap.enabled true
      45 spark.sql.files.maxPartitionBytes 4m 9m
      30 spark.sql.shuffle.orderIndependentChecksum.enabled true false
      30 spark.sql.shuffle.spreadNullJoinKeys.enabled true
      15 spark.faro.backend flight
      30 spark.faro.frame.encoding arrow
      40 spark.faro.compression.codec lz4 zstd none
      30 spark.faro.write.bufferSize 16k
      30 spark.faro.frame.maxSize 1k
      30 spark.faro.read.batchRows 1 5
      50 spark.faro.mergeMaps always
      90 spark.faro.joinFilter.minScanSize 0
      5 spark.faro.joinFilter.maxKeys 1 20
      80 spark.faro.adaptiveCombine.trialRows 1 2 7
      10 spark.faro.columnSort.enabled false
      5 spark.faro.columnAggregate.enabled false
      5 spark.faro.columnSortAggregate.enabled false
      5 spark.faro.topK.enabled false
      10 spark.faro.columnJoin.enabled false
      25 spark.faro.columnAggregate.maxGroups 1 4
      """);

  /**
   * Spark would otherwise copy a condition on a key to the other side, and leave no row to drop.
   */
  private static final String FOR_JOIN_FILTERS =
      """
      SET spark.sql.adaptive.enabled=true;
      SET spark.sql.autoBroadcastJoinThreshold=-1;
      SET spark.sql.constraintPropagation.enabled=false;
      """;

  private Generator() {}

  static Sql draw(long seed) {
    Catalog catalog = Catalog.draw(new Dice(~(seed / QUERIES_PER_CATALOG), "c"));
    Dice dice = new Dice(seed, "x");
    if (dice.percent(15)) {
      return Sql.of(
          "????;",
          SETTINGS.draw(dice, "SET"),
          FOR_JOIN_FILTERS,
          catalog.statements(),
          Queries.drawChain(dice, catalog));
    }
    return Sql.of(
        "???;", SETTINGS.draw(dice, "SET"), catalog.statements(), Queries.draw(dice, catalog));
  }
}
