package dev.faro.sql

import dev.faro.sql.exchange.ReplaceExchanges
import scala.collection.JavaConverters._
import scala.reflect.ClassTag

import dev.faro.testing.{Rows, TestSpark}
import dev.faro.testing.FinalPlan
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.execution.{QueryExecution, SparkPlan}
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.faro.FaroExchangeExec
import org.apache.spark.sql.streaming.StreamingQuery
import org.scalatest.Assertions._

/** Runs queries and looks into the plans that they ended with. */
object Plans {
  val Adaptive = "spark.sql.adaptive.enabled"
  val Lenient: (String, String) = "spark.faro.strict" -> "false"
  val Disabled: (String, String) = "spark.faro.enabled" -> "false"
  val NoBroadcast: (String, String) = "spark.sql.autoBroadcastJoinThreshold" -> "-1"

  /** The final plans of one query, with Faro and without. */
  final case class Both(faro: SparkPlan, stock: SparkPlan)

  def start(settings: (String, String)*): TestSpark = TestSpark.start(settings.toMap.asJava)

  def using[R <: AutoCloseable, T](resource: R)(body: R => T): T =
    try body(resource)
    finally resource.close()

  def session(spark: TestSpark, settings: (String, String)*): SparkSession =
    spark.session(settings.toMap.asJava)

  /** Asserts that the query gives Spark's rows, and that it gives some. */
  def compared(spark: TestSpark, settings: (String, String)*)(
      query: SparkSession => DataFrame
  ): Both = {
    val stock = query(session(spark, settings :+ Disabled: _*))
    val expected = Rows.sorted(stock)
    val faro = query(session(spark, settings: _*))
    assert(!expected.isEmpty)
    assert(Rows.sorted(faro) == expected)
    assert(carried(planOf(stock)).isEmpty)
    Both(planOf(faro), planOf(stock))
  }

  /** As `compared`, and asserts that Faro carried every exchange. */
  def carrying(spark: TestSpark, settings: (String, String)*)(
      query: SparkSession => DataFrame
  ): Both = {
    val plans = compared(spark, settings: _*)(query)
    assert(carried(plans.faro).nonEmpty && leftToSpark(plans.faro).isEmpty, plans.faro)
    plans
  }

  def planOf(query: DataFrame): SparkPlan = query.queryExecution.executedPlan

  /** The plan of the last batch. By reflection, since Spark 4 moves the classes. */
  def lastPlanOf(query: StreamingQuery): SparkPlan = {
    def call(target: AnyRef, method: String) = target.getClass.getMethod(method).invoke(target)
    call(call(query, "streamingQuery"), "lastExecution").asInstanceOf[QueryExecution].executedPlan
  }

  def all[T: ClassTag](plan: SparkPlan): List[T] =
    FinalPlan.nodes(plan).asScala.toList.collect { case node: T => node }

  def only[T: ClassTag](plan: SparkPlan): T = {
    val found = all[T](plan)
    assert(found.size == 1, plan)
    found.head
  }

  def carried(plan: SparkPlan): List[FaroExchangeExec] = all[FaroExchangeExec](plan)

  def leftToSpark(plan: SparkPlan): List[ShuffleExchangeExec] =
    all[ShuffleExchangeExec](plan).filterNot(_.isInstanceOf[FaroExchangeExec])

  /** The reason on each exchange that was left to Spark, or an empty string where it has none. */
  def reasons(plan: SparkPlan): List[String] =
    leftToSpark(plan).map(_.getTagValue(ReplaceExchanges.DECLINED).fold("")(_.detail))

  def counts(session: SparkSession): DataFrame =
    session.range(0, 1000, 1, 2).selectExpr("id % 10 AS k").groupBy("k").count()
}
