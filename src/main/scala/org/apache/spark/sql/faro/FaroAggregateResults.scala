package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{
  Alias,
  BoundReference,
  Expression,
  JoinedRow,
  MutableProjection,
  SpecificInternalRow,
  UnsafeProjection
}
import org.apache.spark.sql.catalyst.expressions.BindReferences.bindReferences
import org.apache.spark.sql.catalyst.expressions.aggregate.{DeclarativeAggregate, Final}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec

/**
 * The base of Faro's aggregate nodes. Their runners merge the buffers of each group, and Spark's
 * expressions then compute the results.
 */
trait FaroAggregateResults extends BaseAggregateExec with FaroOperatorExec {
  override def simpleString(maxFields: Int): String = "Faro" + super.simpleString(maxFields)

  override def verboseString(maxFields: Int): String = "Faro" + super.verboseString(maxFields)

  override def givesTables: Boolean = resultColumns.isDefined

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

  /** Computes the output from rows of keys and buffers. */
  protected def resultsOf(merged: RDD[InternalRow]): RDD[InternalRow] = {
    val keys = groupingExpressions.length
    val width = keys + aggregateBufferAttributes.length
    // As in Spark, each reference to a key reads it anew, since a UDF may change the bytes it gets.
    val (toKeysAndValues, fromKeysAndValues) = steps
    val toValues = toKeysAndValues.drop(keys)
    val toResults = fromKeysAndValues.map(_.transform {
      case value: BoundReference if value.ordinal >= keys =>
        value.copy(ordinal = value.ordinal - keys + width)
    })
    val settings = new PlanSettings(conf)
    merged.mapPartitionsWithIndexInternal { (index, groups) =>
      // As in Spark, values stay objects: a cast can tell a decimal that has been through a row.
      val values =
        MutableProjection.create(toValues).target(new SpecificInternalRow(toValues.map(_.dataType)))
      val results = settings.build(() => UnsafeProjection.create(toResults))
      results.initialize(index)
      val joined = new JoinedRow
      groups.map(group => results(joined(group, values(group))))
    }
  }

  /** From a group's keys and buffers to its keys and values, and from those to the output. */
  protected def steps: (Seq[Expression], Seq[Expression]) = {
    val keys = groupingExpressions.map(_.toAttribute)
    if (aggregateExpressions.exists(_.mode != Final)) {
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
}
