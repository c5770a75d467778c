package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, NamedExpression}
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.HashAggregateExec

/** The plan node of Faro's final hash aggregate. */
final class FaroAggregateExec(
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
) extends HashAggregateExec(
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

  override def nodeName: String = "FaroHashAggregate"

  /** One row of keys and buffers for each group. */
  override def inputRDDs(): Seq[RDD[InternalRow]] = runner.rows(this) :: Nil

  /** As in Spark's node, a result is computed only if used, so `HAVING` can guard a division. */
  override protected def doProduce(ctx: CodegenContext): String = {
    val groups = ctx.addMutableState(
      "scala.collection.Iterator",
      "groups",
      name => s"$name = inputs[0];",
      forceInline = true
    )
    val group = ctx.freshName("group")
    val (toValues, toResults) = steps
    ctx.INPUT_ROW = group
    ctx.currentVars = null
    val valueVars = toValues.map(_.genCode(ctx))
    val values = evaluateVariables(valueVars)
    ctx.currentVars = valueVars
    val resultVars = toResults.map(_.genCode(ctx))
    val random = evaluateNondeterministicVariables(output, resultVars, resultExpressions)
    s"""
       |while ($limitNotReachedCond $groups.hasNext()) {
       |  InternalRow $group = (InternalRow) $groups.next();
       |  ${metricTerm(ctx, "numOutputRows")}.add(1);
       |  $values
       |  $random
       |  ${consume(ctx, resultVars)}
       |  if (shouldStop()) return;
       |}
     """.stripMargin
  }

  override protected def doExecute(): RDD[InternalRow] = {
    val counted = longMetric("numOutputRows")
    resultsOf(inputRDDs().head.mapPartitionsInternal(_.map { group =>
      counted.add(1)
      group
    }))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): FaroAggregateExec =
    FaroAggregateExec.like(this, newChild, runner)
}

object FaroAggregateExec {
  def like(node: HashAggregateExec, child: SparkPlan, runner: OperatorRunner): FaroAggregateExec =
    new FaroAggregateExec(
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
