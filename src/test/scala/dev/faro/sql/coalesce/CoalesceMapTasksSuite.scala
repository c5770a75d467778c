package dev.faro.sql
package coalesce

import dev.faro.config.MergeMode
import dev.faro.sql.plan.PlanWalk
import dev.faro.sql.Plans._
import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{DataFrame, Row, SparkSession}
import org.apache.spark.sql.execution.{FileSourceScanExec, SimpleMode, SparkPlan}
import org.apache.spark.sql.execution.datasources.FilePartition
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.faro.FaroMergeMapsExec
import org.apache.spark.sql.functions.{col, expr, udf}
import scala.collection.JavaConverters._

/** Small inputs share map tasks, unless that could change a result. */
class CoalesceMapTasksSuite extends TimedSuite with SharedApplication {
  private val Always = "spark.faro.mergeMaps" -> "always"
  // An open cost of a whole input gives each file an input of its own.
  private val FilePerInput = "spark.sql.files.openCostInBytes" -> "128m"
  private val Threshold = "spark.faro.mergeMaps.smallInputSize" -> "8k"

  private lazy val small = write("small", rows = 400, files = 20)
  private lazy val large = write("large", rows = 15000, files = 5)

  private def write(name: String, rows: Int, files: Int): String = {
    val path = spark.directory.resolve(name).toString
    session(spark)
      .range(0, rows, 1, files)
      .selectExpr("id", "xxhash64(id) AS noise", "id % 10 AS k")
      .write
      .parquet(path)
    path
  }

  private def mapTasks(plan: SparkPlan): List[Int] = carried(plan).map(_.numMappers)

  private def shuffled(reducers: Int, paths: String*)(sql: SparkSession): DataFrame =
    sql.read.parquet(paths: _*).repartition(reducers, col("id"))

  for (adaptive <- Seq(true, false)) {
    val mode = Adaptive -> adaptive.toString
    val aqe = if (adaptive) "with AQE" else "without AQE"

    test(s"EXPLAIN shows the node, and once it ran what it did, $aqe") {
      val query = shuffled(3, small) _
      val unrun = query(session(spark, mode, Always, FilePerInput)).queryExecution
      assert(unrun.explainString(SimpleMode).contains("FaroMergeMaps always"))
      val plan = carrying(spark, mode, Always, FilePerInput)(query).faro
      assert(plan.toString.contains("FaroMergeMaps always, 20 inputs in 4 tasks"), plan)
      assert(mapTasks(plan) == List(4))
      assert(only[FaroMergeMapsExec](plan).child.isInstanceOf[FileSourceScanExec], plan)
    }

    test(s"inputs under a limit keep their tasks, since each would stay open, $aqe") {
      val plan = carrying(spark, mode, Always, FilePerInput) { sql =>
        sql.read.parquet(small).limit(1000).groupBy("k").count()
      }.faro
      assert(mapTasks(plan) == List(20), plan)
    }

    test(s"operators between the scan and the exchange are merged with it, $aqe") {
      val plan = carrying(spark, mode, Always, FilePerInput) { sql =>
        val keys = sql.range(7).toDF("k").hint("broadcast")
        val files = sql.read.parquet(small)
        files.union(files.where("id > 9")).join(keys, "k").groupBy("k").agg(expr("max(noise)"))
      }.faro
      assert(mapTasks(plan) == List(4), plan)
    }

    test(s"merged exchanges are reused, $aqe") {
      val plan = carrying(spark, mode, Always, FilePerInput, NoBroadcast) { sql =>
        sql.read.parquet(small).join(sql.read.parquet(small), Seq("id"), "full")
      }.faro
      assert(mapTasks(plan) == List(4) && all[ReusedExchangeExec](plan).size == 1, plan)
    }
  }

  test("auto merges from 40,000 blocks on, and never does not merge") {
    // Only planned, since each would run 2,000 tasks.
    def tasks(reducers: Int, settings: (String, String)*) = {
      val sql = session(spark, settings :+ FilePerInput :+ (Adaptive -> "false"): _*)
      mapTasks(planOf(shuffled(reducers, small)(sql)))
    }
    assert(tasks(1999) == List(20))
    assert(tasks(2000) == List(4))
    assert(tasks(2000, "spark.faro.mergeMaps" -> "never") == List(20))
  }

  for (
    (name, hint, prefersSort, maps) <- Seq(
      ("a hash join keeps its maps, between which AQE splits", "shuffle_hash", true, 20),
      ("so does a join that may become a hash join", "merge", false, 20),
      ("the streamed side of a sort-merge join takes merged maps", "merge", true, 4)
    )
  ) {
    test(name) {
      val preference = "spark.sql.join.preferSortMergeJoin" -> prefersSort.toString
      val plan = carrying(spark, Always, FilePerInput, NoBroadcast, preference) { sql =>
        sql.read.parquet(small).hint(hint).join(sql.range(0, 99, 1, 2), "id")
      }.faro
      assert(mapTasks(plan) == List(maps, 2), plan)
    }
  }

  for ((kind, splits, maps) <- Seq(("inner", true, 20), ("inner", false, 4), ("left", true, 4))) {
    test(s"the buffered side of a $kind sort-merge join has $maps maps if skew joins are $splits") {
      val skewJoin = "spark.sql.adaptive.skewJoin.enabled" -> splits.toString
      val plan = carrying(spark, Always, FilePerInput, NoBroadcast, skewJoin) { sql =>
        sql.range(0, 99, 1, 2).join(sql.read.parquet(small), Seq("id"), kind)
      }.faro
      assert(mapTasks(plan) == List(2, maps), plan)
    }
  }

  test("the unmatched rows of a broadcast side keep their tasks") {
    def tasks(settings: (String, String)*) = mapTasks(
      carrying(spark, settings: _*) { sql =>
        val keys = sql.range(-50, 50).toDF("key").hint("broadcast")
        keys.join(sql.read.parquet(small), expr("key > id"), "left").repartition(3, col("key"))
      }.faro
    ).sum
    val unmatched = tasks(FilePerInput) - 20
    assert(unmatched > 0 && tasks(Always, FilePerInput) == 4 + unmatched)
  }

  for ((outer, inner) <- Seq("shuffle_hash" -> "merge", "merge" -> "shuffle_hash")) {
    test(s"a $outer join and a subquery's $inner join share an exchange that keeps its maps") {
      def join(hint: String) =
        s"SELECT /*+ $hint(s) */ max(noise) m FROM parquet.`$small` s JOIN range(0, 99, 1, 2) USING (id)"
      val query = s"SELECT m, (${join(inner)}) FROM (${join(outer)})"
      val unrun = session(spark, Always, FilePerInput, NoBroadcast).sql(query).queryExecution
      val planned = PlanWalk.EVERYTHING.nodes(unrun.executedPlan).toList.asScala
      assert(!planned.exists(_.isInstanceOf[FaroMergeMapsExec]), unrun.executedPlan)
      val plan = carrying(spark, Always, FilePerInput, NoBroadcast)(_.sql(query)).faro
      assert(
        PlanWalk.EVERYTHING.nodes(plan).toList.asScala.exists(_.isInstanceOf[ReusedExchangeExec]),
        plan
      )
    }
  }

  test("a view that a subquery has read is merged in a later query") {
    val plan = carrying(spark, Always, FilePerInput) { sql =>
      sql.read.parquet(small).select("id").createOrReplaceTempView("ids")
      sql.sql("SELECT (SELECT max(id) FROM ids)").collect()
      sql.table("ids").repartition(3, col("id"))
    }.faro
    assert(mapTasks(plan) == List(4), plan)
  }

  for (hint <- Seq("REBALANCE(k)", "REBALANCE")) {
    test(s"$hint keeps its maps") {
      val plan = carrying(spark, Always, FilePerInput) { sql =>
        sql.sql(s"SELECT /*+ $hint */ * FROM parquet.`$small`")
      }.faro
      assert(mapTasks(plan) == List(20), plan)
    }
  }

  test("a plan with few inputs has no node") {
    val plan = carrying(spark)(shuffled(200, small)).faro
    assert(all[FaroMergeMapsExec](plan).isEmpty, plan)
  }

  test("inputs below, above and scattered around the threshold") {
    def tasks(paths: String*) =
      mapTasks(carrying(spark, Always, FilePerInput, Threshold)(shuffled(3, paths: _*)).faro)
    assert(tasks(small) == List(4))
    assert(tasks(large) == List(5))
    assert(tasks(small, large) == List(4 + 5))
  }

  test("range exchanges, and round robins that do not sort, take merged inputs") {
    val noSort = "spark.sql.execution.sortBeforeRepartition" -> "false"
    for (shuffle <- Seq[DataFrame => DataFrame](_.orderBy("noise"), _.repartition(50))) {
      val plan =
        carrying(spark, Always, FilePerInput, noSort)(sql => shuffle(sql.read.parquet(small))).faro
      assert(mapTasks(plan) == List(4), plan)
    }
  }

  test("inputs keep their tasks below a round robin's sort, which would starve the later ones") {
    val Sorted = "spark.faro.unsortedRoundRobin.enabled" -> "false"
    val plan =
      carrying(spark, Always, FilePerInput, Sorted)(_.read.parquet(small).repartition(50)).faro
    assert(mapTasks(plan) == List(20), plan)
  }

  test("inputs share tasks below a round robin that needs no sort") {
    val plan = carrying(spark, Always, FilePerInput)(_.read.parquet(small).repartition(50)).faro
    assert(mapTasks(plan) == List(4), plan)
  }

  private val taskId = udf(() => TaskContext.getPartitionId())
  for (
    (name, input) <- Seq[(String, DataFrame => DataFrame)](
      "a function that reads the task's id" -> (_.withColumn("task", taskId())),
      "spark_partition_id" -> (_.selectExpr("*", "spark_partition_id()")),
      "a typed filter" -> (_.filter((_: Row) => TaskContext.getPartitionId() % 2 == 0))
    )
  ) {
    test(s"$name is left alone") {
      val plan = carrying(spark, Always, FilePerInput) { sql =>
        input(sql.read.parquet(small)).repartition(3, col("id"))
      }.faro
      assert(all[FaroMergeMapsExec](plan).isEmpty, plan)
    }
  }

  test("a barrier stage is left alone") {
    // Only planned, since it needs a core for each input.
    val sql = session(spark, Always, FilePerInput, Adaptive -> "false")
    val files = sql.read.parquet(small)
    val stage = sql.createDataFrame(files.rdd.barrier().mapPartitions(identity), files.schema)
    assert(mapTasks(planOf(stage.repartition(3, col("id")))) == List(20))
  }

  test("a stream's files are merged, and its stateful stage is not") {
    val sql = session(spark, Always, FilePerInput)
    val query = sql.readStream
      .schema(sql.read.parquet(small).schema)
      .parquet(small)
      .dropDuplicates("k")
      .select("k")
      .repartition(2, col("k"))
      .writeStream
      .format("memory")
      .queryName("distinct_keys")
      .start()
    try {
      query.processAllAvailable()
      assert(sql.table("distinct_keys").collect().map(_.getLong(0)).sorted.toSeq == (0L to 9L))
      assert(mapTasks(lastPlanOf(query)) == List(7, 4))
    } finally query.stop()
  }

  test("a group prefers the host of its inputs") {
    val scan = new RDD[Int](spark.context, Nil) {
      override protected def getPartitions: Array[Partition] =
        Array.tabulate(12)(FilePartition(_, Array.empty))
      override protected def getPreferredLocations(input: Partition): Seq[String] =
        Seq(s"host${input.index % 2}")
      override def compute(input: Partition, task: TaskContext): Iterator[Int] =
        Iterator(input.index)
    }
    val merged = new FileCoalescer(MergeMode.ALWAYS, new PartitionPacker(1, 1, 4), 1)
      .coalesce(scan)
    val groups = merged.glom().collect()
    assert(groups.length == 4 && groups.flatten.sorted.toSeq == (0 until 12))
    for ((inputs, partition) <- groups.zip(merged.partitions); input <- inputs) {
      assert(merged.preferredLocations(partition) == Seq(s"host${input % 2}"))
    }
  }
}
