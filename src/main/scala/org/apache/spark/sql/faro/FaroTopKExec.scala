package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.window.{Final, WindowGroupLimitExec, WindowGroupLimitMode}

/** The plan node that keeps the best rows of each group, and sorts its input by itself. */
final class FaroTopKExec(
    groupKeys: Seq[Expression],
    order: Seq[SortOrder],
    ranking: Expression,
    k: Int,
    side: WindowGroupLimitMode,
    input: SparkPlan,
    val runner: OperatorRunner
) extends WindowGroupLimitExec(groupKeys, order, ranking, k, side, input)
    with FaroOperatorExec {

  def sortOrder: Seq[SortOrder] = super.requiredChildOrdering.head

  override def nodeName: String = "FaroTopK"

  override def givesTables: Boolean = true

  override def requiredChildOrdering: Seq[Seq[SortOrder]] = Nil :: Nil

  // Before an exchange, rows may bypass the sort.
  override def outputOrdering: Seq[SortOrder] = if (mode == Final) sortOrder else Nil

  override protected def doExecute(): RDD[InternalRow] = runner.rows(this)

  override protected def withNewChildInternal(newChild: SparkPlan): FaroTopKExec =
    new FaroTopKExec(partitionSpec, orderSpec, rankLikeFunction, limit, mode, newChild, runner)
}
