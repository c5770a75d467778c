package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.JoinType
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.joins.SortMergeJoinExec

/** The plan node of Faro's sort-merge join. */
final class FaroSortMergeJoinExec(
    keysOfLeft: Seq[Expression],
    keysOfRight: Seq[Expression],
    kind: JoinType,
    otherCondition: Option[Expression],
    leftInput: SparkPlan,
    rightInput: SparkPlan,
    skewed: Boolean,
    val runner: OperatorRunner
) extends SortMergeJoinExec(
      keysOfLeft,
      keysOfRight,
      kind,
      otherCondition,
      leftInput,
      rightInput,
      skewed
    )
    with FaroOperatorExec {

  override def supportCodegen: Boolean = false

  override def givesTables: Boolean = true

  override protected def doExecute(): RDD[InternalRow] = runner.rows(this)

  override protected def withNewChildrenInternal(
      newLeft: SparkPlan,
      newRight: SparkPlan
  ): FaroSortMergeJoinExec =
    new FaroSortMergeJoinExec(
      leftKeys,
      rightKeys,
      joinType,
      condition,
      newLeft,
      newRight,
      isSkewJoin,
      runner
    )
}
