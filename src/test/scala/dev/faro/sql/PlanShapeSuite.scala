package dev.faro.sql

import scala.collection.JavaConverters._

import dev.faro.sql.Plans._
import dev.faro.testing.Point
import org.apache.spark.sql.{Row, SparkSession}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.faro.FaroRowsExec
import org.apache.spark.sql.functions.{array, col}
import org.apache.spark.sql.types.{ArrayType, StructType}

/** Faro's exchange fits wherever Spark's does, with adaptive execution and without. */
class PlanShapeSuite extends TimedSuite with SharedApplication {
  private lazy val facts: String = {
    val path = spark.directory.resolve("facts").toString
    session(spark)
      .range(0, 400, 1, 1)
      .selectExpr("id", "array(id) AS list", "id % 4 AS day")
      .write
      .partitionBy("day")
      .parquet(path)
    path
  }

  for (adaptive <- Seq(true, false)) {
    val mode = Adaptive -> adaptive.toString
    val aqe = if (adaptive) "with AQE" else "without AQE"

    test(s"EXPLAIN names the node, the partitioning and the backend, $aqe") {
      val line =
        """FaroExchange hashpartitioning\(k#\d+L, 7\), backend=local, ENSURE_REQUIREMENTS""".r
      val plans = carrying(spark, mode)(counts)
      assert(line.findFirstIn(plans.faro.toString).nonEmpty, plans.faro)
      val unrun = counts(session(spark, mode)).queryExecution
      assert(line.findFirstIn(unrun.explainString(SimpleMode)).nonEmpty)
      val formatted = unrun.explainString(FormattedMode)
      assert(formatted.contains(") FaroExchange") && formatted.contains("backend=local"))
    }

    test(s"rows enter the exchange unconverted, $aqe") {
      val plan = carrying(spark, mode)(counts).faro
      assert(all[RowToColumnarExec](plan).isEmpty, plan)
      assert(carried(plan).head.child.isInstanceOf[WholeStageCodegenExec], plan)
    }

    for (columns <- Seq(Seq("id", "day"), Seq("id", "list", "day"))) {
      test(s"batches of ${columns.mkString(", ")} enter the exchange unconverted, $aqe") {
        val plan = carrying(spark, mode)(
          _.read.parquet(facts).selectExpr(columns: _*).repartition(3, col("id"))
        ).faro
        val input = carried(plan).head.child
        assert(input.isInstanceOf[FileSourceScanExec] && input.supportsColumnar, plan)
      }
    }

    test(s"an exchange gives rows where Spark would convert batches slowly, $aqe") {
      def givesBatches(settings: (String, String)*) =
        carried(carrying(spark, settings :+ mode: _*)(counts).faro).head.supportsColumnar
      assert(givesBatches())
      assert(!givesBatches("spark.sql.codegen.maxFields" -> "1"))
      assert(!givesBatches("spark.sql.codegen.wholeStage" -> "false"))
    }

    test(s"each consumer of one exchange gets rows or batches, as suits it, $aqe") {
      val plan = carrying(spark, mode, NoBroadcast) { session =>
        val shared = session.range(0, 99, 1, 2).repartition(7, col("id"))
        // A nested key keeps the sort with Spark.
        shared.sortWithinPartitions(array(col("id"))).toDF().union(shared.selectExpr("id * 2"))
      }.faro

      assert(all[ReusedExchangeExec](plan).size == 1, plan)
      assert(all[FaroRowsExec](only[SortExec](plan)).size == 1, plan)
      assert(all[ColumnarToRowExec](plan).size == 1 && all[FaroRowsExec](plan).size == 1, plan)
    }

    test(s"a union and the result get rows, $aqe") {
      def side(session: SparkSession, end: Int) =
        session.range(0, end, 1, 2).toDF().repartition(3, col("id"))
      val union = carrying(spark, mode)(session => side(session, 50).union(side(session, 60))).faro
      val result = carrying(spark, mode)(side(_, 50)).faro

      assert(only[UnionExec](union).children.forall(!_.supportsColumnar), union)
      assert(all[FaroRowsExec](result).size == 1 && all[ColumnarToRowExec](result).isEmpty, result)
    }

    test(s"equal exchanges are reused, $aqe") {
      val plan = carrying(spark, mode, NoBroadcast)(session =>
        counts(session).join(counts(session), "k")
      ).faro
      assert(carried(plan).size == 1, plan)
      assert(only[ReusedExchangeExec](plan).child eq carried(plan).head)
    }

    test(s"a subquery's exchanges are carried, $aqe") {
      val plan = carrying(spark, mode)(
        _.sql(
          "SELECT id FROM range(50) WHERE id < (SELECT count(DISTINCT id % 9) FROM range(0, 99, 1, 2))"
        )
      ).faro
      assert(carried(only[SubqueryExec](plan)).size == 2, plan)
    }

    test(s"partitions are pruned by keys that crossed an exchange, $aqe") {
      val path = facts
      val plan = carrying(spark, mode) { session =>
        val days = session
          .range(0, 100, 1, 2)
          .where("id % 4 = 1")
          .selectExpr("cast(id % 4 AS int) AS day")
          .distinct()
        session.read.parquet(path).join(days.hint("broadcast"), "day").groupBy("day").count()
      }.faro
      assert(carried(only[SubqueryBroadcastExec](plan)).nonEmpty, plan)
      assert(only[FileSourceScanExec](plan).metrics("numPartitions").value == 1)
    }

    test(s"user-defined types are carried, $aqe") {
      val schema =
        new StructType().add("point", new Point.Type).add("more", ArrayType(new Point.Type))
      val rows = (0 until 20).map(i =>
        Row(if (i == 3) null else new Point(i, s"p$i"), Seq(new Point(-i, ""), null))
      )
      val plan = carrying(spark, mode)(
        _.createDataFrame(rows.asJava, schema).repartition(3, col("point"))
      ).faro
      assert(carried(plan).head.schema == schema)
    }
  }
}
