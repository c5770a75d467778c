package org.apache.spark.sql.faro

/**
 * What `EXPLAIN` and the SQL tab say about the rewrites near one exchange. These are not tags of
 * the node, because AQE adds them while another thread may be serializing that node for a task.
 */
final class ExchangeRemarks extends java.io.Serializable {
  @volatile private[faro] var failures: List[String] = Nil
  @volatile private[faro] var declines: List[String] = Nil

  /** Records a rewrite whose planning failed, which is shown on the exchange's own line. */
  def addFailure(text: String): Unit = synchronized { failures = (failures :+ text).distinct }

  /** Records a rewrite that was declined, which only `EXPLAIN FORMATTED` shows. */
  def addDecline(text: String): Unit = synchronized { declines = (declines :+ text).distinct }
}
