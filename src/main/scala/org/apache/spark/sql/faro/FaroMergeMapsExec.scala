package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * Coalesces small partitions of its child into fewer map tasks. A [[MapCoalescer]] does the work,
 * and is not part of `equals`.
 */
case class FaroMergeMapsExec(child: SparkPlan)(val coalescer: MapCoalescer) extends UnaryExecNode {

  override def nodeName: String = "FaroMergeMaps"
  override def output: Seq[Attribute] = child.output
  override def supportsColumnar: Boolean = child.supportsColumnar
  override def supportsRowBased: Boolean = child.supportsRowBased
  override def vectorTypes: Option[Seq[String]] = child.vectorTypes
  override def stringArgs: Iterator[Any] = Iterator(coalescer.label)

  // An exchange gives the same rows with this node as without, so either can be reused for both.
  override protected def doCanonicalize(): SparkPlan = child.canonicalized
  override protected def doExecute(): RDD[InternalRow] = coalescer.coalesce(child.execute())
  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    coalescer.coalesce(child.executeColumnar())
  override protected def otherCopyArgs: Seq[AnyRef] = coalescer :: Nil
  override protected def withNewChildInternal(newChild: SparkPlan): FaroMergeMapsExec =
    copy(child = newChild)(coalescer)
}

/** Coalesces the input partitions of one exchange. Every copy of the node shares it. */
trait MapCoalescer extends java.io.Serializable {
  def label: String
  def coalesce[T](inputs: RDD[T]): RDD[T]
}
