package dev.faro.sql

import dev.faro.FaroExtension
import dev.faro.sql.Plans._
import org.apache.spark.ShuffleDependency
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{Row, SparkSessionExtensions}
import org.apache.spark.sql.catalyst.FunctionIdentifier
import org.apache.spark.sql.catalyst.expressions.{Expression, ExpressionInfo, Literal}
import org.apache.spark.sql.functions.col

/** Faro leaves working what it does not carry or own. */
class CoexistenceSuite extends TimedSuite {
  private def shuffles(rdd: RDD[_]): Seq[Int] = rdd.dependencies.flatMap {
    case shuffle: ShuffleDependency[_, _, _] => shuffle.shuffleId +: shuffles(shuffle.rdd)
    case narrow                              => shuffles(narrow.rdd)
  }

  test("an RDD shuffle, a declined exchange and Faro's exchange run in one job") {
    using(start(Adaptive -> "false")) { spark =>
      val declined = counts(session(spark, Disabled))
      // Not Dataset.rdd, which plans the query anew.
      val rows = declined.queryExecution.toRdd.map(row => Row(row.getLong(0), row.getLong(1)))
      val faro = session(spark).createDataFrame(rows, declined.schema).repartition(3, col("k"))
      val job = faro.queryExecution.toRdd
        .map(row => (row.getLong(0) % 2, row.getLong(1)))
        .reduceByKey(_ + _)
      assert(job.collect().toMap == Map(0L -> 500L, 1L -> 500L))
      assert(shuffles(job).size == 3)
      assert(shuffles(job).contains(carried(planOf(faro)).head.shuffleDependency.shuffleId))
      assert(reasons(planOf(declined)) == List("spark.faro.enabled is false"))
    }
  }

  test("the user's own extension still works") {
    using(start("spark.sql.extensions" -> classOf[AnswerExtension].getName)) { spark =>
      val query = counts(session(spark)).selectExpr("answer() + count")
      assert(query.collect().map(_.getLong(0)).toSeq == Seq.fill(10)(142L))
      assert(carried(planOf(query)).size == 1)
    }
  }

  test("the extension does nothing under another shuffle manager") {
    using(
      start(
        "spark.shuffle.manager" -> "sort",
        "spark.sql.extensions" -> classOf[FaroExtension].getName
      )
    ) { spark =>
      val plan = compared(spark)(counts).faro
      assert(carried(plan).isEmpty && reasons(plan) == List(""))
    }
  }
}

class AnswerExtension extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit =
    extensions.injectFunction(
      (
        FunctionIdentifier("answer"),
        new ExpressionInfo(getClass.getName, "answer"),
        (_: Seq[Expression]) => Literal(42)
      )
    )
}
