package org.apache.spark.sql.faro

import org.apache.spark.sql.catalyst.expressions.{EquivalentExpressions, Expression}

/**
 * Finds the parts that expressions have in common. Spark's projections and hash aggregates compute
 * such a part once, even for a row that skips it. Its comparators and interpreted code do not.
 *
 * That can change a value: Spark takes `a + b + c` and `b + c + a` for one part, though they round
 * differently, and likewise `greatest(u, v)` and `greatest(v, u)` of strings that tie.
 */
object SharedSubexpressions {
  def existIn(expressions: Seq[Expression]): Boolean = {
    val parts = new EquivalentExpressions
    expressions.foreach(parts.addExprTree(_))
    parts.getCommonSubexpressions.nonEmpty
  }
}
