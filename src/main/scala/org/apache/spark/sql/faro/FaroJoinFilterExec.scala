package org.apache.spark.sql.faro

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.SparkPlan

/**
 * Applies a runtime filter, which drops rows whose keys the other side of a join lacks. The filter
 * is part of `equals`, so a consumer that needs those rows never reuses an exchange above this
 * node.
 */
case class FaroJoinFilterExec(hash: Expression, predicates: KeyPredicateFactory, child: SparkPlan)
    extends FaroKeyHashExec {
  override def nodeName: String = "FaroJoinFilter"

  override protected def metricName: String = "rows dropped"

  override protected def withNewChildInternal(newChild: SparkPlan): FaroJoinFilterExec =
    copy(child = newChild)
}

/**
 * Collects the keys of one side of a join for a runtime filter, and passes every row. The collector
 * is part of `equals`, so Spark never replaces its exchange with one that collects nothing.
 */
case class FaroJoinKeysExec(hash: Expression, predicates: KeyPredicateFactory, child: SparkPlan)
    extends FaroKeyHashExec {
  override def nodeName: String = "FaroJoinKeys"

  override protected def metricName: String = "keys noted"

  override protected def withNewChildInternal(newChild: SparkPlan): FaroJoinKeysExec =
    copy(child = newChild)
}
