package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, UnsafeProjection}
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * Replaces a projection that only picks columns and a filter that only drops nulls, so that a
 * scan's batches reach an exchange without becoming rows.
 */
case class FaroSelectExec(
    picked: Option[Seq[Attribute]],
    notNull: Seq[Attribute],
    child: SparkPlan
)(selector: BatchSelector)
    extends UnaryExecNode {

  override lazy val metrics: Map[String, SQLMetric] =
    Map("numOutputRows" -> SQLMetrics.createMetric(sparkContext, "rows kept as columns"))

  override def nodeName: String = "FaroSelect"

  override def output: Seq[Attribute] = picked.getOrElse(child.output).map { column =>
    if (notNull.exists(_.exprId == column.exprId)) column.withNullability(false) else column
  }

  // A wide scan's session may turn batches off between planning and running.
  override def supportsColumnar: Boolean = child match {
    case scan: FileSourceScanExec if WideScans.suits(scan) => true
    case _                                                 => child.supportsColumnar
  }

  override def stringArgs: Iterator[Any] =
    Iterator(output, notNull.map(column => s"isnotnull($column)"))

  override protected def doExecute(): RDD[InternalRow] = {
    val (input, columns) = (child.output, output)
    val required = notNull.map(column => input.indexWhere(_.exprId == column.exprId))
    child.execute().mapPartitionsInternal { rows =>
      rows
        .filterNot(row => required.exists(row.isNullAt))
        .map(UnsafeProjection.create(columns, input))
    }
  }

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    selector.select(this, WideScans.batchesOf(child).getOrElse(child.executeColumnar()))

  override protected def otherCopyArgs: Seq[AnyRef] = selector :: Nil

  override protected def withNewChildInternal(newChild: SparkPlan): FaroSelectExec =
    copy(child = newChild)(selector)
}

/** Applies a [[FaroSelectExec]] to the batches of its scan. */
trait BatchSelector extends java.io.Serializable {
  def select(node: FaroSelectExec, scanned: RDD[ColumnarBatch]): RDD[ColumnarBatch]
}
