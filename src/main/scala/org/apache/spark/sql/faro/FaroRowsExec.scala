package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{ColumnarToRowExec, SparkPlan, UnaryExecNode}

/**
 * A plan node that lets one of Spark's row-based operators read Faro's columnar exchange. It
 * converts nothing: its RDD takes the place of the one that would give batches, and is to its
 * consumer what Spark's `ShuffledRowRDD` would be.
 */
case class FaroRowsExec(child: SparkPlan) extends UnaryExecNode {
  override def nodeName: String = "FaroRows"
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning

  // Another extension may put any node between this one and its exchange.
  override protected def doExecute(): RDD[InternalRow] =
    if (!child.supportsColumnar) {
      child.execute()
    } else {
      child.executeColumnar() match {
        case read: ShuffleRead => read.asRows
        case _                 => ColumnarToRowExec(child).execute()
      }
    }

  override protected def withNewChildInternal(newChild: SparkPlan): FaroRowsExec = copy(newChild)
}

/** An RDD that can read the same shuffle data in another form, with no conversion. */
trait ShuffleRead {
  def asRows: RDD[InternalRow]

  /** One `TableStream` in each partition. */
  def asTables: RDD[_]
}
