package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{
  Attribute,
  BindReferences,
  Expression,
  SortOrder,
  UnsafeProjection
}
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{CodegenSupport, UnaryExecNode}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

/**
 * The base of a node that hashes each row's keys and outputs the rows whose hash passes a
 * [[KeyPredicate]]. It runs in its stage's generated code, so the other columns of a rejected row
 * are never read.
 */
trait FaroKeyHashExec extends UnaryExecNode with CodegenSupport {
  def hash: Expression

  def predicates: KeyPredicateFactory

  protected def metricName: String

  /** Returns the generated code that handles a rejected row. By default the row is dropped. */
  protected def rejectedCode(ctx: CodegenContext, predicate: String): String = ""

  override lazy val metrics: Map[String, SQLMetric] = Map(
    "rows" -> SQLMetrics.createMetric(sparkContext, metricName),
    "numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows")
  )

  override def output: Seq[Attribute] = child.output

  override def outputPartitioning: Partitioning = child.outputPartitioning

  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  override def stringArgs: Iterator[Any] = Iterator(hash.children, predicates.label).filter(_ != "")

  override def inputRDDs(): Seq[RDD[InternalRow]] = child.asInstanceOf[CodegenSupport].inputRDDs()

  override protected def doProduce(ctx: CodegenContext): String =
    child.asInstanceOf[CodegenSupport].produce(ctx, this)

  override def doConsume(ctx: CodegenContext, input: Seq[ExprCode], row: ExprCode): String = {
    val source = ctx.addReferenceObj("predicates", predicates, classOf[KeyPredicateFactory].getName)
    val created = s"$source.create(${metricTerm(ctx, "rows")})"
    val predicate =
      ctx.addMutableState(classOf[KeyPredicate].getName, "predicate", name => s"$name = $created;")
    val passed = ctx.freshName("passed")
    val hashed = BindReferences.bindReference(hash, child.output).genCode(ctx)
    val rejected = rejectedCode(ctx, predicate)
    s"""
       |boolean $passed = true;
       |if ($predicate.isActive()) {
       |  ${hashed.code}
       |  $passed = $predicate.test(${hashed.value});
       |}
       |if ($passed) {
       |  ${metricTerm(ctx, "numOutputRows")}.add(1);
       |  ${consume(ctx, input)}
       |} else {
       |  $rejected
       |}
     """.stripMargin
  }

  override protected def doExecute(): RDD[InternalRow] = {
    val (source, metric, passed) = (predicates, longMetric("rows"), longMetric("numOutputRows"))
    val bound = BindReferences.bindReference(hash, child.output)
    child.execute().mapPartitionsInternal { rows =>
      val (predicate, hashOf) = (source.create(metric), UnsafeProjection.create(bound :: Nil))
      rows.filter(row => !predicate.isActive || predicate.test(hashOf(row).getInt(0))).map { row =>
        passed.add(1)
        row
      }
    }
  }
}

/** Creates the predicates of one plan node. Every copy of the node shares it. */
trait KeyPredicateFactory extends java.io.Serializable {

  /** The text that `EXPLAIN` shows after the node's keys. */
  def label: String

  /** A task calls this once for each partition that it reads. */
  def create(rows: SQLMetric): KeyPredicate
}

/** Decides from the hash of a row's keys whether the row goes on to the next operator. */
trait KeyPredicate {

  /** While this is false, every row passes and no hash is computed. */
  def isActive: Boolean
  def test(hash: Int): Boolean
}
