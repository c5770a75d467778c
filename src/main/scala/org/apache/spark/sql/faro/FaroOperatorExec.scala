package org.apache.spark.sql.faro

import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric

/**
 * The base of a plan node that runs one of Faro's operators. Spark reads such a node as rows, and
 * another of Faro's operators reads it as tables.
 *
 * Each node also extends the node of Spark's that it replaces, since Spark's rules match on those
 * classes. Its runner is the last argument of its constructor.
 */
trait FaroOperatorExec extends SparkPlan {
  def runner: OperatorRunner

  /** Whether [[executeTables]] may be called. */
  def givesTables: Boolean

  /** The node's output, as one `TableStream` in each partition. */
  final def executeTables(): RDD[_] = executeQuery(runner.tables(this))

  override lazy val metrics: Map[String, SQLMetric] = runner.newMetrics(sparkContext)

  override def canEqual(other: Any): Boolean = getClass.isInstance(other)

  override def equals(other: Any): Boolean = canEqual(other) && super.equals(other)

  override protected[sql] def cleanupResources(): Unit = {
    runner.release()
    super.cleanupResources()
  }

  override protected def otherCopyArgs: Seq[AnyRef] = runner :: Nil
}

/** The Java side of a [[FaroOperatorExec]]. It is shared by every copy of the node. */
trait OperatorRunner extends java.io.Serializable {
  def newMetrics(context: SparkContext): Map[String, SQLMetric]

  def tables(node: SparkPlan): RDD[_]

  def rows(node: SparkPlan): RDD[InternalRow]

  /** Is called in a task whose sort-merge join needs no more rows. */
  def release(): Unit
}
