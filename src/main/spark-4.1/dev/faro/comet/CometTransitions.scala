package dev.faro.comet

import scala.reflect.ClassTag

import org.apache.arrow.memory.BufferAllocator
import org.apache.arrow.vector.ipc.ArrowReader
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.comet.CometSparkToColumnarExec
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * The plan node that passes a Comet operator's batches to a Faro exchange. It only delegates.
 */
case class FaroFromCometExec(child: SparkPlan)(transitions: CometTransitions)
    extends UnaryExecNode {
  override def output: Seq[Attribute] = child.output

  override def supportsColumnar: Boolean = true

  override protected def doExecute(): RDD[InternalRow] =
    throw new IllegalStateException("FaroFromComet gives batches only")

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = transitions.fromComet(child)

  override protected def otherCopyArgs: Seq[AnyRef] = transitions :: Nil

  override protected def withNewChildInternal(newChild: SparkPlan): FaroFromCometExec =
    copy(newChild)(transitions)
}

/**
 * The plan node that passes a Faro exchange's batches to a Comet operator. It extends Comet's own
 * conversion, since Comet accepts only a few classes as the input of a native stage.
 */
final class FaroToCometExec(read: SparkPlan, transitions: CometTransitions)
    extends CometSparkToColumnarExec(read) {

  override lazy val metrics: Map[String, SQLMetric] = Map.empty

  override def nodeName: String = "FaroToComet"

  // Comet's jar relocates Arrow in its bytecode, but not in what scalac reads. Both are erased.
  override protected def mapToReaders[T: ClassTag](
      consume: (String, BufferAllocator => ArrowReader) => Iterator[T]
  ): RDD[T] = {
    val name = nodeName
    transitions
      .readerFactories(child)
      .flatMap(factory => consume(name, factory.asInstanceOf[BufferAllocator => ArrowReader]))
  }

  override protected def otherCopyArgs: Seq[AnyRef] = transitions :: Nil

  override protected def withNewChildInternal(newChild: SparkPlan): FaroToCometExec =
    new FaroToCometExec(newChild, transitions)
}

/** What the two transition nodes do when they run, which `ArrowTransitions` implements in Java. */
trait CometTransitions extends java.io.Serializable {
  def fromComet(operator: SparkPlan): RDD[ColumnarBatch]

  /** For each partition, a function from Comet's allocator to a reader of its batches. */
  def readerFactories(exchangeRead: SparkPlan): RDD[AnyRef]
}
