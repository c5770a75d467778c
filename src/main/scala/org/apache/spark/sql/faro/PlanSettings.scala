package org.apache.spark.sql.faro

import org.apache.spark.sql.internal.SQLConf

/**
 * A session's SQL settings, for code that a task generates where Spark's driver would. A task that
 * `Dataset.rdd` leads to is not sent them.
 */
final class PlanSettings(session: SQLConf) extends Serializable {
  private val values = session.getAllConfs.filter(_._1.startsWith("spark.sql."))

  /** Builds something with these as the thread's settings. */
  def build[T](work: () => T): T = {
    val conf = new SQLConf
    values.foreach { case (key, value) => conf.settings.put(key, value) }
    SQLConf.withExistingConf(conf)(work())
  }
}
