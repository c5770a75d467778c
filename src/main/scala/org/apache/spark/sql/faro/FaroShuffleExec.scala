package org.apache.spark.sql.faro

import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.exchange.{ShuffleExchangeExec, ShuffleOrigin}

/**
 * The base of Faro's exchange nodes, which show their backend in `EXPLAIN`. It extends Spark's
 * node, since several of Spark's rules know no other kind of exchange.
 */
abstract class FaroShuffleExec(
    partitioning: Partitioning,
    input: SparkPlan,
    origin: ShuffleOrigin,
    advisorySize: Option[Long]
) extends ShuffleExchangeExec(partitioning, input, origin, advisorySize) {

  protected def backendLabel: String

  override def stringArgs: Iterator[Any] =
    Iterator(
      outputPartitioning,
      s"backend=$backendLabel",
      shuffleOrigin,
      advisoryPartitionSize,
      s"[plan_id=$id]"
    )

  override def canEqual(other: Any): Boolean = getClass.isInstance(other)
  override def equals(other: Any): Boolean = canEqual(other) && super.equals(other)

  // Spark copies a node by calling its constructor with these. Its own has a fifth from 4.3 on.
  override def productArity: Int = 4
}
