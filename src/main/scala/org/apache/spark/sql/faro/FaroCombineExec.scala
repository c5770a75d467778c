package org.apache.spark.sql.faro

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{
  AttributeSet,
  BindReferences,
  BoundReference,
  Expression,
  UnsafeRow
}
import org.apache.spark.sql.catalyst.expressions.codegen.{
  CodeGenerator,
  CodegenContext,
  ExprCode,
  GenerateUnsafeProjection,
  JavaCode,
  SimpleExprValue
}
import org.apache.spark.sql.catalyst.expressions.codegen.Block._
import org.apache.spark.sql.execution.SparkPlan

/**
 * Skips a partial aggregate that is not reducing the number of rows, by writing its input rows
 * straight to the shuffle, each as a group of one row.
 *
 * @param singleRowGroup
 *   the keys and buffers that the aggregate would output for a group of one row
 */
case class FaroCombineExec(
    hash: Expression,
    singleRowGroup: Seq[Expression],
    predicates: KeyPredicateFactory,
    child: SparkPlan
) extends FaroKeyHashExec {
  override def nodeName: String = "FaroCombine"

  override protected def metricName: String = "rows not combined"

  // As in the aggregate, every input is computed, and so raises its error.
  override def usedInputs: AttributeSet = inputSet

  override protected def rejectedCode(ctx: CodegenContext, predicate: String): String = {
    val input = ctx.currentVars
    ctx.currentVars =
      BindReferences.bindReferences(singleRowGroup, child.output).map(inOwnMethod(ctx, _))
    val fields = singleRowGroup.zipWithIndex.map { case (field, i) =>
      BoundReference(i, field.dataType, field.nullable)
    }
    val row = GenerateUnsafeProjection.createCode(ctx, fields)
    ctx.currentVars = input
    s"${row.code}\n((${classOf[BypassPredicate].getName}) $predicate).bypass(${row.value});"
  }

  /** Spark also gives each aggregate function a method, since the JIT compiles no large one. */
  private def inOwnMethod(ctx: CodegenContext, field: Expression): ExprCode = {
    val inline = field.genCode(ctx)
    // An expand's variables may be elements of a field, which the method can read by itself.
    val inputs = CodeGenerator
      .getLocalInputVariableValues(ctx, field)
      ._1
      .toSeq
      .filter(input => input.variableName.forall(Character.isJavaIdentifierPart))
    // Such a value is Java code, which may name local variables that Spark does not list.
    val hidesLocals = ctx.currentVars.exists { input =>
      input.value.isInstanceOf[SimpleExprValue] || input.isNull.isInstanceOf[SimpleExprValue]
    }
    if (inline.code.isEmpty || hidesLocals) {
      inline
    } else {
      val isNull = ctx.addMutableState(CodeGenerator.JAVA_BOOLEAN, "passedIsNull")
      val value = ctx.addMutableState(CodeGenerator.javaType(field.dataType), "passedValue")
      val name = ctx.freshName("passField")
      val parameters = inputs.map(input => s"${CodeGenerator.typeName(input.javaType)} $input")
      val method = ctx.addNewFunction(
        name,
        s"""
           |private void $name(${parameters.mkString(", ")}) throws java.io.IOException {
           |  ${inline.code}
           |  $isNull = ${inline.isNull};
           |  $value = ${inline.value};
           |}
         """.stripMargin
      )
      ExprCode(
        code"$method(${inputs.mkString(", ")});",
        JavaCode.isNullGlobal(isNull),
        JavaCode.global(value, field.dataType)
      )
    }
  }

  // The final aggregate gives the same with this node as without.
  override protected def doCanonicalize(): SparkPlan = child.canonicalized

  // Outside generated code the aggregate reads its input before the exchange can take a row.
  override protected def doExecute(): RDD[InternalRow] = child.execute()

  override protected def withNewChildInternal(newChild: SparkPlan): FaroCombineExec =
    copy(child = newChild)
}

/** A predicate that sends the rows that it rejects to the exchange, past the partial aggregate. */
trait BypassPredicate extends KeyPredicate {
  @throws[java.io.IOException]
  def bypass(row: UnsafeRow): Unit
}
