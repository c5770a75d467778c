package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

/**
 * Reads one of Faro's exchanges as rows. It converts nothing: its RDD takes the place of the one
 * that would give batches, and is to its consumer what Spark's `ShuffledRowRDD` would be.
 */
case class FaroRowsExec(child: SparkPlan) extends UnaryExecNode {
  override def nodeName: String = "FaroRows"
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning

  override protected def doExecute(): RDD[InternalRow] =
    child.executeColumnar().asInstanceOf[ShuffleRead].asRows

  override protected def withNewChildInternal(newChild: SparkPlan): FaroRowsExec = copy(newChild)
}

/** The RDD of one of Faro's exchanges. */
trait ShuffleRead {
  def asRows: RDD[InternalRow]
}
