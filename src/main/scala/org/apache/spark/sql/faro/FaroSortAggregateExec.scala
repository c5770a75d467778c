package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, NamedExpression, SortOrder}
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.SortAggregateExec

/** The plan node of Faro's sort aggregate, which sorts its input by itself. */
final class FaroSortAggregateExec(
    clustering: Option[Seq[Expression]],
    inStream: Boolean,
    partitionCount: Option[Int],
    groupKeys: Seq[NamedExpression],
    groupFunctions: Seq[AggregateExpression],
    groupValues: Seq[Attribute],
    bufferOffset: Int,
    groupResults: Seq[NamedExpression],
    input: SparkPlan,
    val runner: OperatorRunner
) extends SortAggregateExec(
      clustering,
      inStream,
      partitionCount,
      groupKeys,
      groupFunctions,
      groupValues,
      bufferOffset,
      groupResults,
      input
    )
    with FaroAggregateResults {

  override def nodeName: String = "FaroSortAggregate"

  override def supportCodegen: Boolean = false

  override def requiredChildOrdering: Seq[Seq[SortOrder]] = Nil :: Nil

  // Before an exchange, rows may bypass the sort.
  override protected def orderingExpressions: Seq[SortOrder] =
    if (requiredChildDistributionExpressions.isDefined) super.orderingExpressions else Nil

  override protected def doExecute(): RDD[InternalRow] =
    if (givesTables) runner.rows(this) else resultsOf(runner.rows(this))

  override protected def withNewChildInternal(newChild: SparkPlan): FaroSortAggregateExec =
    FaroSortAggregateExec.like(this, newChild, runner)
}

object FaroSortAggregateExec {
  def like(
      node: SortAggregateExec,
      child: SparkPlan,
      runner: OperatorRunner
  ): FaroSortAggregateExec =
    new FaroSortAggregateExec(
      node.requiredChildDistributionExpressions,
      node.isStreaming,
      node.numShufflePartitions,
      node.groupingExpressions,
      node.aggregateExpressions,
      node.aggregateAttributes,
      node.initialInputBufferOffset,
      node.resultExpressions,
      child,
      runner
    )
}
