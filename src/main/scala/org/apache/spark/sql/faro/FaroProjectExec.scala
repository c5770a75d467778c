package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.NamedExpression
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan}

/** The plan node of a projection that builds rows only of the columns that it computes from. */
final class FaroProjectExec(
    columns: Seq[NamedExpression],
    input: SparkPlan,
    val runner: OperatorRunner
) extends ProjectExec(columns, input)
    with FaroOperatorExec {

  override def nodeName: String = "FaroProject"

  override def supportCodegen: Boolean = false

  override def givesTables: Boolean = true

  override protected def doExecute(): RDD[InternalRow] = runner.rows(this)

  override protected def withNewChildInternal(newChild: SparkPlan): FaroProjectExec =
    new FaroProjectExec(projectList, newChild, runner)
}
