package dev.faro.sql

import dev.faro.sql.exchange.ColumnLimit
import dev.faro.backend.celeborn.CelebornBackend
import dev.faro.backend.local.LocalBackend
import dev.faro.column.ColumnTypes
import dev.faro.config.StrictModeException
import dev.faro.partition.Routings
import dev.faro.spi.ShuffleBackend
import dev.faro.sql.Plans._
import dev.faro.testing.{LoggedWarnings, TestSpark}
import org.apache.spark.SparkConf
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, Repartition}
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.functions.{col, lit}
import org.apache.spark.sql.types.{ArrayType, DataType, IntegerType}

/** An exchange that Faro leaves to Spark says why, and is an error in strict mode. */
class DeclineSuite extends TimedSuite with SharedApplication {
  import DeclineSuite._

  test("an unknown partitioning") {
    // Only planned: Spark's own exchange cannot run it either.
    assertDeclines(spark, "does not know the partitioning UnknownPartitioning") { session =>
      session.experimental.extraStrategies = Seq(PlanUnknownPartitioning)
      session.range(10).toDF().repartition(3)
    }
  }

  test("too many partitions") {
    // Only planned: running it takes a task per partition.
    assertDeclines(spark, s"more than ${Routings.MAX_PARTITIONS} partitions")(
      _.range(10).toDF().repartition(Routings.MAX_PARTITIONS + 1)
    )
  }

  test("nesting over the limit, but not at it") {
    def nested(depth: Int)(session: SparkSession): DataFrame = {
      val deep = Iterator.iterate[DataType](IntegerType)(ArrayType(_)).drop(depth).next()
      session.range(0, 10, 1, 2).withColumn("deep", lit(null).cast(deep)).repartition(3, col("id"))
    }
    val over = nested(ColumnTypes.MAX_NESTING + 1) _
    val reason = s"`deep` cannot be encoded: it nests more than ${ColumnTypes.MAX_NESTING} levels"
    // Spark's generated code for such a type is too large to compile.
    val interpreted = Seq(
      "spark.sql.codegen.wholeStage" -> "false",
      "spark.sql.codegen.factoryMode" -> "NO_CODEGEN"
    )
    assertDeclines(spark, reason)(over)
    assert(
      reasons(compared(spark, interpreted :+ Lenient: _*)(over).faro)
        .map(_.contains(reason)) == List(true)
    )
    carrying(spark, interpreted: _*)(nested(ColumnTypes.MAX_NESTING))
  }

  private def wide(columns: Int)(session: SparkSession): DataFrame = {
    val fields = (2 to columns).map(n => s"id + $n").mkString("struct(", ", ", ")")
    session.range(0, 50, 1, 2).selectExpr("id", fields).repartition(3, col("id"))
  }

  test("wide rows are left to Spark for their cost, unless strict mode or the limit says no") {
    for (mode <- Seq(Adaptive -> "true", Adaptive -> "false")) {
      assert(
        reasons(compared(spark, mode, Lenient)(wide(513)).faro) ==
          List("its 513 columns are over the limit (spark.faro.cost.maxColumns is 512)")
      )
    }
    carrying(spark, Lenient)(wide(512))
    carrying(spark)(wide(513))
    carrying(spark, Lenient, "spark.faro.cost.maxColumns" -> "513")(wide(513))
  }

  test("cost never moves an exchange from a service to local disk") {
    def objects(backend: ShuffleBackend) =
      ColumnLimit.fallbackReason(
        wide(600)(session(spark)).schema,
        backend,
        _ => null,
        new SparkConf
      )
    assert(objects(new LocalBackend).isPresent && objects(new CelebornBackend).isEmpty)
  }

  test("spark.faro.enabled applies to each query, even in strict mode") {
    val sql = session(spark)
    for (enabled <- Seq(true, false, true)) {
      sql.sql(s"SET spark.faro.enabled=$enabled")
      val query = counts(sql)
      assert(query.collect().map(_.getLong(1)).toSeq == Seq.fill(10)(100L))
      assert(carried(planOf(query)).size == (if (enabled) 1 else 0))
      assert(reasons(planOf(query)) == (if (enabled) Nil else List("spark.faro.enabled is false")))
    }
  }

  test("a bad value from SET fails the query and names the key") {
    val failure = intercept[IllegalArgumentException](
      counts(session(spark, "spark.faro.frame.maxSize" -> "big")).collect()
    )
    assert(failure.getMessage.contains("spark.faro.frame.maxSize is 'big'"))
  }
}

object DeclineSuite {
  import org.scalatest.Assertions._

  private object PlanUnknownPartitioning extends SparkStrategy {
    override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
      case Repartition(count, true, child) =>
        ShuffleExchangeExec(UnknownPartitioning(count), planLater(child)) :: Nil
      case _ => Nil
    }
  }

  /** Plans the query with adaptive execution and without, and does not run it. */
  def assertDeclines(spark: TestSpark, reason: String)(query: SparkSession => DataFrame): Unit =
    using(new LoggedWarnings) { warnings =>
      for (mode <- Seq(Adaptive -> "true", Adaptive -> "false")) {
        val plan = planOf(query(session(spark, mode, Lenient)))
        assert(carried(plan).isEmpty)
        assert(reasons(plan).map(_.contains(reason)) == List(true), reasons(plan))
        val failure = intercept[StrictModeException](planOf(query(session(spark, mode))))
        assert(
          failure.getMessage.contains(reason) && failure.getMessage.contains(
            "spark.faro.strict=false"
          )
        )
      }
      assert(warnings.messages.stream.filter(_.contains(reason)).count == 1)
    }
}
