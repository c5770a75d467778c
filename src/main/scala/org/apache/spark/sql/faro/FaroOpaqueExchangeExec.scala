package org.apache.spark.sql.faro

import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.exchange.ShuffleOrigin

/**
 * An exchange that runs as Spark's own does, but whose serialized rows go to Faro's backend as
 * opaque frames.
 */
final class FaroOpaqueExchangeExec(
    partitioning: Partitioning,
    input: SparkPlan,
    origin: ShuffleOrigin,
    advisorySize: Option[Long],
    override val backendLabel: String
) extends FaroShuffleExec(partitioning, input, origin, advisorySize) {

  override def nodeName: String = "FaroOpaqueExchange"
  override protected def otherCopyArgs: Seq[AnyRef] = backendLabel :: Nil

  override protected def withNewChildInternal(newChild: SparkPlan): FaroOpaqueExchangeExec =
    new FaroOpaqueExchangeExec(
      outputPartitioning,
      newChild,
      shuffleOrigin,
      advisoryPartitionSize,
      backendLabel
    )
}
