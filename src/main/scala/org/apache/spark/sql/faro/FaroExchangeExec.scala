package org.apache.spark.sql.faro

import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.internal.SQLConf
import java.util.concurrent.ExecutorService

import scala.concurrent.Future

import org.apache.spark.{MapOutputStatistics, ShuffleDependency, SparkContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{ShufflePartitionSpec, SparkPlan, UnsafeRowSerializer}
import org.apache.spark.sql.execution.SQLExecution
import org.apache.spark.sql.execution.exchange.{ShuffleExchangeExec, ShuffleOrigin}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * A shuffle exchange whose rows travel as columnar frames. It is written in Scala only because
 * javac cannot extend `Exchange`, and it delegates all work to Java.
 *
 * The decision is not part of `equals`, so exchanges with the same rows are reused whatever their
 * backend.
 */
final class FaroExchangeExec(
    partitioning: Partitioning,
    input: SparkPlan,
    origin: ShuffleOrigin,
    advisorySize: Option[Long],
    val decision: ExchangeDecision
) extends FaroShuffleExec(partitioning, input, origin, advisorySize) {

  @transient private lazy val shuffle = decision.newShuffle(this)
  @transient private lazy val rows = shuffle.rows(shuffle.everyPartition)
  @transient private lazy val batches = shuffle.batches(shuffle.everyPartition)

  override lazy val metrics: Map[String, SQLMetric] =
    decision.newMetrics(sparkContext, outputPartitioning)

  // The stage is submitted in this node's RDD scope, by which last-attempt metrics find it.
  @transient override lazy val mapOutputStatisticsFuture: Future[MapOutputStatistics] =
    executeQuery(shuffle.submit())

  @transient override lazy val shuffleDependency: ShuffleDependency[Int, InternalRow, InternalRow] =
    shuffle.dependency.asInstanceOf[ShuffleDependency[Int, InternalRow, InternalRow]]

  override def nodeName: String = "FaroExchange"
  override def supportsColumnar: Boolean = decision.emitsBatches

  // Its callers cast the result by what `supportsColumnar` says.
  override def getShuffleRDD(specs: Array[ShufflePartitionSpec]): RDD[InternalRow] =
    if (supportsColumnar) shuffle.batches(specs).asInstanceOf[RDD[InternalRow]]
    else shuffle.rows(specs)

  /** Returns the shuffle dependency that Spark's own node would make for the child's rows. */
  def sparksDependency: ShuffleDependency[Int, InternalRow, InternalRow] =
    ShuffleExchangeExec.prepareShuffleDependency(
      inputRDD,
      child.output,
      outputPartitioning,
      new UnsafeRowSerializer(child.output.size),
      metrics
    )

  /** Runs the work on another thread, with this thread's session and local properties. */
  def inBackground(thread: ExecutorService, work: Runnable): Unit =
    SQLExecution.withThreadLocalCaptured(session, thread)(work.run())

  override def stringArgs: Iterator[Any] = super.stringArgs ++ decision.remarks.failures

  override def verboseStringWithOperatorId(): String =
    super.verboseStringWithOperatorId().stripSuffix("\n") +
      decision.remarks.declines.map("\nDeclined: " + _).mkString + "\n"

  override protected def backendLabel: String = shuffle.backendLabel
  override protected def otherCopyArgs: Seq[AnyRef] = decision :: Nil

  override protected def doExecute(): RDD[InternalRow] = rows
  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = batches

  override protected def withNewChildInternal(newChild: SparkPlan): FaroExchangeExec =
    copyWith(newChild, decision)

  def copyWith(newChild: SparkPlan, newDecision: ExchangeDecision): FaroExchangeExec =
    new FaroExchangeExec(
      outputPartitioning,
      newChild,
      shuffleOrigin,
      advisoryPartitionSize,
      newDecision
    )
}

/** The choices that planning made for one exchange. Every copy of the node shares them. */
trait ExchangeDecision extends java.io.Serializable {
  def emitsBatches: Boolean
  def acceptsBatches: Boolean

  /** Whether Spark sorts each map task's rows before it deals them out round robin. */
  def sortsBeforeRouting: Boolean

  /** The same choices for other columns, which must have types that Faro carries. */
  def withSchema(schema: StructType, session: SQLConf): ExchangeDecision
  def remarks: ExchangeRemarks
  def newMetrics(context: SparkContext, partitioning: Partitioning): Map[String, SQLMetric]
  def newShuffle(node: FaroExchangeExec): ExchangeShuffle
}

/** The shuffle of one node. Nothing is registered with Spark until a method needs it. */
trait ExchangeShuffle {
  def backendLabel: String
  def dependency: ShuffleDependency[_, _, _]
  def submit(): Future[MapOutputStatistics]
  def everyPartition: Array[ShufflePartitionSpec]
  def rows(specs: Array[ShufflePartitionSpec]): RDD[InternalRow]
  def batches(specs: Array[ShufflePartitionSpec]): RDD[ColumnarBatch]
}
