package org.apache.spark.sql.faro

import org.apache.spark.sql.catalyst.expressions.{EquivalentExpressions, Expression}
import org.apache.spark.sql.types.FractionalType

/**
 * Finds the parts that expressions have in common. Spark's projections and hash aggregates compute
 * such a part once, even for a row that skips it. Its comparators and interpreted code do not.
 */
object SharedSubexpressions {
  def existIn(expressions: Seq[Expression]): Boolean = {
    val parts = new EquivalentExpressions
    expressions.foreach(parts.addExprTree(_))
    parts.getCommonSubexpressions.nonEmpty
  }

  /**
   * Whether one projection of these expressions could give other values than each gives alone.
   * Spark takes `a + b + c` and `b + c + a` for one part, though they round differently, and may
   * confuse 0.0 with -0.0.
   */
  def couldChangeValuesOf(expressions: Seq[Expression]): Boolean =
    expressions.exists(_.exists(_.dataType.existsRecursively(_.isInstanceOf[FractionalType]))) &&
      existIn(expressions)
}
