package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.SortOrder
import org.apache.spark.sql.execution.{SortExec, SparkPlan}

/** The plan node of Faro's sort. */
final class FaroSortExec(
    order: Seq[SortOrder],
    isGlobal: Boolean,
    input: SparkPlan,
    spillFrequency: Int,
    val runner: OperatorRunner
) extends SortExec(order, isGlobal, input, spillFrequency)
    with FaroOperatorExec {

  override def nodeName: String = "FaroSort"

  override def supportCodegen: Boolean = false

  override def givesTables: Boolean = true

  override protected def doExecute(): RDD[InternalRow] = runner.rows(this)

  override protected def withNewChildInternal(newChild: SparkPlan): FaroSortExec =
    new FaroSortExec(sortOrder, global, newChild, testSpillFrequency, runner)
}
