package dev.faro.sql.operator

import dev.faro.sql.Plans._
import dev.faro.sql.SharedApplication
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.debug.DebugExec
import org.apache.spark.sql.faro.{FaroExchangeExec, FaroOperatorExec}
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.scalatest.funsuite.AnyFunSuite

/** Faro's nodes work whatever is put between them and their exchange after planning. */
class WrappedExchangeSuite extends AnyFunSuite with SharedApplication {
  private val ids = "FROM range(0, 5000, 1, 2)"

  /** Each query, with the number of Faro's operators in its plan. */
  private val queries = Seq(
    s"SELECT id % 7, count(*) $ids GROUP BY 1" -> 1,
    s"SELECT id % 7 AS k, count(*) $ids GROUP BY 1 SORT BY k" -> 2,
    s"SELECT id, repeat('x', int(id % 9000)) $ids DISTRIBUTE BY id SORT BY id DESC" -> 1,
    s"SELECT id, string(id) AS k, array(id) $ids DISTRIBUTE BY id SORT BY k" -> 1,
    s"SELECT id $ids DISTRIBUTE BY id" -> 0
  )

  private val wrappers = Seq[(String, SparkPlan => SparkPlan)](
    "the node of debug()" -> (DebugExec(_)),
    "a node with an RDD of its own" -> (CopyingExec(_))
  )

  for ((name, wrap) <- wrappers; wholeStage <- Seq("true", "false")) {
    test(s"$name, with whole-stage code $wholeStage") {
      val settings = Seq(Adaptive -> "false", "spark.sql.codegen.wholeStage" -> wholeStage)
      for ((sql, operators) <- queries) {
        val expected = planOf(session(spark, settings :+ Disabled: _*).sql(sql)).executeCollect()
        val faro = session(spark, settings: _*)
        SparkSession.setActiveSession(faro)
        val plan = planOf(faro.sql(sql)).transformUp { case exchange: FaroExchangeExec =>
          wrap(exchange)
        }

        assert(carried(plan).size == 1 && all[FaroOperatorExec](plan).size == operators, plan)
        assert(plan.executeCollect().sameElements(expected), sql)
      }
    }
  }
}

private case class CopyingExec(child: SparkPlan) extends UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override def supportsColumnar: Boolean = child.supportsColumnar
  override protected def doExecute(): RDD[InternalRow] = child.execute().map(_.copy())
  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    child.executeColumnar().map(batch => batch)
  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}
