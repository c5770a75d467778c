package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{
  Alias,
  Attribute,
  BoundReference,
  Expression,
  JoinedRow,
  MutableProjection,
  NamedExpression,
  SpecificInternalRow,
  UnsafeProjection
}
import org.apache.spark.sql.catalyst.expressions.BindReferences.bindReferences
import org.apache.spark.sql.catalyst.expressions.aggregate.{
  AggregateExpression,
  DeclarativeAggregate,
  PartialMerge
}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.HashAggregateExec

/**
 * The plan node of Faro's final hash aggregate. Its runner merges the buffers of each group, and
 * Spark's expressions then compute the results.
 */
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
    with FaroOperatorExec {

  override def nodeName: String = "FaroHashAggregate"

  override def simpleString(maxFields: Int): String = "Faro" + super.simpleString(maxFields)

  override def verboseString(maxFields: Int): String = "Faro" + super.verboseString(maxFields)

  override def givesTables: Boolean = resultColumns.isDefined

  /** One row of keys and buffers for each group. */
  override def inputRDDs(): Seq[RDD[InternalRow]] = runner.rows(this) :: Nil

  /** The position of each result among a group's keys and buffers, unless one is computed. */
  def resultColumns: Option[Array[Int]] = {
    val (toValues, toResults) = steps
    def ordinal(expression: Expression): Option[Int] = expression match {
      case column: BoundReference => Some(column.ordinal)
      case alias: Alias           => ordinal(alias.child)
      case _                      => None
    }
    // Spark computes every value, and so raises its errors, even if no result uses it.
    val values = toValues.map(ordinal)
    val results = toResults.map(ordinal(_).flatMap(values(_)))
    if ((values ++ results).forall(_.isDefined)) Some(results.flatten.toArray) else None
  }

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
    val (keys, width) = (groupingExpressions.length, child.output.length)
    // As in Spark, each reference to a key reads it anew, since a UDF may change the bytes it gets.
    val (toKeysAndValues, fromKeysAndValues) = steps
    val toValues = toKeysAndValues.drop(keys)
    val toResults = fromKeysAndValues.map(_.transform {
      case value: BoundReference if value.ordinal >= keys =>
        value.copy(ordinal = value.ordinal - keys + width)
    })
    inputRDDs().head.mapPartitionsWithIndexInternal { (index, groups) =>
      // As in Spark, values stay objects: a cast can tell a decimal that has been through a row.
      val values =
        MutableProjection.create(toValues).target(new SpecificInternalRow(toValues.map(_.dataType)))
      val results = UnsafeProjection.create(toResults)
      results.initialize(index)
      val joined = new JoinedRow
      groups.map { group =>
        counted.add(1)
        results(joined(group, values(group)))
      }
    }
  }

  /** From a group's keys and buffers to its keys and values, and from those to the output. */
  private def steps: (Seq[Expression], Seq[Expression]) = {
    val keys = groupingExpressions.map(_.toAttribute)
    if (aggregateExpressions.exists(_.mode == PartialMerge)) {
      val fields = output.zipWithIndex.map { case (field, i) =>
        BoundReference(i, field.dataType, field.nullable)
      }
      (fields, fields)
    } else {
      val values = aggregateExpressions.map(
        _.aggregateFunction.asInstanceOf[DeclarativeAggregate].evaluateExpression
      )
      (
        bindReferences[Expression](keys ++ values, keys ++ aggregateBufferAttributes),
        bindReferences[Expression](resultExpressions, keys ++ aggregateAttributes)
      )
    }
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
