package dev.faro.sql

import dev.faro.sql.Plans._
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, SortMergeJoinExec}
import org.apache.spark.sql.functions.col

/** Adaptive execution plans above Faro's exchanges as it does above Spark's. */
class AdaptiveSuite extends TimedSuite with SharedApplication {
  private def orders(session: SparkSession): DataFrame =
    session
      .range(0, 60000, 1, 2)
      .selectExpr(
        "id",
        "pmod(hash(id), 1000) AS customer",
        "concat('order ', hash(id, 1)) AS note",
        "cast(id % 5000 / 7 AS decimal(12, 2)) AS price"
      )

  test("small partitions are coalesced to about as many as Spark's") {
    val plans = carrying(
      spark,
      "spark.sql.shuffle.partitions" -> "100",
      "spark.sql.adaptive.coalescePartitions.parallelismFirst" -> "false",
      "spark.sql.adaptive.coalescePartitions.minPartitionSize" -> "1k",
      "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> "128k"
    )(orders(_).repartition(col("id")))
    val read = only[AQEShuffleReadExec](plans.faro)
    val stock = only[AQEShuffleReadExec](plans.stock).partitionSpecs.size
    assert(read.hasCoalescedPartition && stock > 5 && stock < 50)
    assert(math.abs(read.partitionSpecs.size - stock) <= stock / 3)
  }

  test("a skewed partition of a join is split") {
    val plans = carrying(
      spark,
      NoBroadcast,
      "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes" -> "8k",
      "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> "8k"
    ) { session =>
      val skewed =
        session.range(0, 20000, 1, 4).selectExpr("if(id % 20 = 0, id, 1) AS k", "hash(id) AS v")
      skewed.join(session.range(0, 500, 1, 2).toDF("k"), "k")
    }
    for (plan <- Seq(plans.stock, plans.faro)) {
      assert(only[SortMergeJoinExec](plan).isSkewJoin, plan)
      assert(all[AQEShuffleReadExec](plan).exists(_.hasSkewedPartition), plan)
    }
  }

  test("a join that becomes a broadcast reads its exchanges locally") {
    val plans =
      carrying(spark, NoBroadcast, "spark.sql.adaptive.autoBroadcastJoinThreshold" -> "10k") {
        session =>
          session
            .range(0, 5000, 1, 2)
            .selectExpr("id % 100 AS k", "id")
            .join(session.range(0, 80, 1, 2).toDF("k"), "k")
      }
    assert(all[BroadcastHashJoinExec](plans.faro).size == 1, plans.faro)
    assert(all[AQEShuffleReadExec](plans.faro).count(_.isLocalRead) == 2, plans.faro)
  }

  for (
    (input, columns) <- Seq(
      "flat" -> Seq("*"),
      "nested" -> Seq(
        "id",
        "array(note, null) AS a",
        "map(id, price) AS m",
        "cast(price AS decimal(30, 2)) AS wide"
      )
    )
  ) {
    test(s"the size and count of $input rows are Spark's, from rows and from batches") {
      val path = spark.directory.resolve(input).toString
      def rows(session: SparkSession) = orders(session).where("id < 3000").selectExpr(columns: _*)
      rows(session(spark)).write.parquet(path)
      for (source <- Seq[SparkSession => DataFrame](rows, _.read.parquet(path))) {
        val plans = carrying(spark)(source(_).repartition(3, col("id")))
        val statistics = carried(plans.faro).head.runtimeStatistics
        assert(statistics == only[ShuffleExchangeExec](plans.stock).runtimeStatistics)
        assert(statistics.rowCount.contains(BigInt(3000)))
      }
    }
  }
}
